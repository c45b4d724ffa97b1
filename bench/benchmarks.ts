// Each benchmark: what is timed, what it is compared with, and its target.
import { dump } from "./loads/dump.ts";
import { coroot, drill, seeds } from "./loads/everyday.ts";
import { type Fill, fillLoad } from "./loads/fill.ts";
import { neverFit, policies, preemption, quiet, rolloutOfAll, scaleDown, scaleUp } from "./loads/growth.ts";
import { karpenterFill } from "./loads/karpenter.ts";
import type { Load } from "./loads/load.ts";
import { realisticProof } from "./loads/proof.ts";
import { realisticDiff, realisticRun } from "./loads/pull-request.ts";
import { realisticCapacity, realisticDrill, realisticSuggest } from "./loads/questions.ts";
import { pooled, type Stopwatch, type Timing } from "./stopwatch.ts";

export interface Instruments {
  time: Stopwatch["time"];
  /** Gives milliseconds. */
  timeRealScheduler?(fill: Fill): Promise<number>;
}

export interface Row {
  work: string;
  timing: Timing;
  ratio?: string;
  target?: string;
  /** Absent when there is no target, or nothing to compare with. */
  met?: boolean;
}

type Benchmark = (instruments: Instruments) => Row[] | Promise<Row[]>;

const LARGEST = { nodes: 5000, pods: 20_000 };
const GROWTH = 4;
/** Linear, with a quarter to spare for noise and for caches that the larger size outgrows. */
const LINEAR = GROWTH * 1.25;
const QUADRATIC = GROWTH ** 2;

const figure = (value: number) => value.toLocaleString("en");
const times = (ratio: number) => `${ratio.toFixed(ratio < 10 ? 2 : 1)}x`;

const atMost = (limit: number, ratio: number, of: string) => ({
  ratio: `${times(ratio)} ${of}`,
  target: `at most ${limit}x`,
  met: ratio <= limit,
});

const againstRealScheduler =
  (shape: Fill["shape"]): Benchmark =>
  async ({ time, timeRealScheduler }) => {
    const fill = { shape, ...LARGEST };
    const work = `${figure(fill.nodes)} nodes, ${figure(fill.pods)} pods: ${shape}`;
    const [before] = time(fillLoad(fill));
    if (!timeRealScheduler) return [{ work, timing: before, ratio: "needs --real" }];
    const realMs = await timeRealScheduler(fill);
    // That takes minutes, in which the machine's speed may drift.
    const timing = pooled(before, ...time(fillLoad(fill)));
    const speedUp = realMs / timing.wallMs;
    const ratio = `${times(speedUp)} faster than kube-scheduler (${(realMs / 1000).toFixed(1)} s)`;
    return [{ work, timing, ratio }];
  };

const mostPods: Benchmark = ({ time }) => {
  const fill: Fill = { shape: "plain", ...LARGEST };
  const [usual, timing] = time(fillLoad(fill), fillLoad({ ...fill, pods: 150_000 }));
  const { ratio, target, met } = atMost(9, timing.wallMs / usual.wallMs, "20,000 pods");
  const work = "5,000 nodes, 150,000 pods: plain";
  return [{ work, timing, ratio, target: `${target}, under 1 GiB`, met: met && timing.peakMib < 1024 }];
};

const alone =
  (work: string, load: Load): Benchmark =>
  ({ time }) => [{ work, timing: time(load)[0] }];

/** The load at a quarter of that size and in full. `work` has a # for the size. */
const growth =
  (work: string, loadOf: (size: number) => Load, size: number, limit = LINEAR): Benchmark =>
  ({ time }) => {
    const rowOf = (size: number, timing: Timing) => ({ work: work.replace("#", figure(size)), timing });
    const [small, large] = time(loadOf(size / GROWTH), loadOf(size));
    const verdict = atMost(limit, large.wallMs / small.wallMs, "a quarter of it");
    return [rowOf(size / GROWTH, small), { ...rowOf(size, large), ...verdict }];
  };

const quietWeek: Benchmark = ({ time }) => {
  const [hour, week] = time(quiet(1), quiet(7 * 24));
  return [
    { work: "a quiet hour of 50 nodes", timing: hour },
    { work: "a quiet week of 50 nodes", timing: week, ...atMost(2, week.wallMs / hour.wallMs, "the hour") },
  ];
};

const pullRequest: Benchmark = ({ time }) => {
  const [run, image, requests] = time(realisticRun(300), realisticDiff(300, "image"), realisticDiff(300, "requests"));
  const against = (work: string, timing: Timing) => ({
    work,
    timing,
    ...atMost(5, timing.wallMs / run.wallMs, "the run"),
  });
  return [
    { work: "run of the realistic 300 nodes", timing: run },
    against("diff there: one workload's image", image),
    against("diff there: one workload's requests", requests),
  ];
};

const drillGrowth: Benchmark = ({ time }) => {
  const [small] = time(realisticDrill(100));
  const [large] = time(realisticDrill(1000));
  return [
    { work: "drill of the realistic 100 nodes", timing: small },
    {
      work: "drill of the realistic 1,000 nodes",
      timing: large,
      ...atMost(15, large.wallMs / small.wallMs, "100 nodes"),
    },
  ];
};

const questions: Benchmark = ({ time }) => {
  const asking = (flags: string) => [`capacity ${flags}`, realisticCapacity(300, flags.split(" "))] as const;
  const loads = [
    asking("--replicas-of svc-1"),
    asking("--nodes-of pool=general"),
    asking("--nodes-of pool=compute --survive node"),
    ["suggest for a blocked drain", realisticSuggest(300)] as const,
  ];
  const [run] = time(realisticRun(300));
  const rows = loads.map(([work, load]) => {
    const [timing] = time(load);
    return { work, timing, ...atMost(10, timing.wallMs / run.wallMs, "the run") };
  });
  return [{ work: "run of the realistic 300 nodes", timing: run }, ...rows];
};

const proofs: Benchmark = ({ time }) =>
  [100, 1000].map((nodes) => {
    const [timing] = time(realisticProof(nodes));
    const met = timing.wallMs <= 60_000 && timing.peakMib <= 1024;
    return { work: `prove of the realistic ${figure(nodes)} nodes`, timing, target: "proved in 1m and 1 GiB", met };
  });

export const BENCHMARKS: Record<string, Benchmark> = {
  "realistic-drill": alone("drill of the realistic 100 nodes, one thread", realisticDrill(100, ["--workers", "1"])),
  "drill-growth": drillGrowth,
  questions,
  plain: againstRealScheduler("plain"),
  spread: againstRealScheduler("spread"),
  apart: againstRealScheduler("apart"),
  "most-pods": mostPods,
  coroot: alone("coroot.yaml, all variants", coroot),
  seeds: alone("2,000 seeds of a five-pod rollout", seeds),
  drill: alone("drill of 100 nodes, 300 workloads, 3,000 pods", drill()),
  pairs: alone("that drill with --pairs --shard 1/20", drill(["--pairs", "--shard", "1/20"])),
  diff: pullRequest,
  prove: proofs,
  preemption: growth("# pods preempt two each", preemption, 2000),
  rollout: growth("rollout of # pods at once", rolloutOfAll, 20_000),
  "never-fit": growth("# pods that never fit", neverFit, 10_000),
  "scale-up": growth("scale-up from 0 to # nodes", scaleUp, 1000),
  // Like the real autoscaler, it drains one node at a time, and tries out every unneeded node at each scan.
  "scale-down": growth("scale-up to # nodes, and down", scaleDown, 400, QUADRATIC),
  karpenter: growth("Karpenter buys nodes for # pods", karpenterFill, 5000, 6),
  policies: growth("30 Kyverno policies on # pods", policies, 20_000),
  quiet: quietWeek,
  "json-dump": growth("run of a # MB JSON dump", (megabytes) => dump("json", megabytes), 200),
  "yaml-dump": growth("run of a # MB YAML dump", (megabytes) => dump("yaml", megabytes), 200),
};
