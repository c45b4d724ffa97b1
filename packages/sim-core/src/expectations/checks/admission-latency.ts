import * as z from "zod";
import { durationField } from "../../api/field-schemas.ts";
import type { KubeObject } from "../../api/shapes/meta.ts";
import type { Change } from "../../engine/component.ts";
import { detailOf } from "../../engine/event-log.ts";
import type { World } from "../../engine/world.ts";
import { formatDuration } from "../../support/duration.ts";
import { counted } from "../../support/phrases.ts";
import { defineCheck, held, inconclusive, violated } from "../check.ts";

/** Over the requests that call a webhook, by the nearest-rank method. */
export const admissionLatency = defineCheck({
  schema: z.strictObject({ percentile: z.number().gt(0).max(100).default(100), atMost: durationField }),
  monitor({ percentile, atMost }, window) {
    /** How many requests took each number of milliseconds. */
    const histogram = window.table<number>("latencies");
    const sawRequest = window.table<true>("saw-request");
    function noteRequest(world: World): void {
      if (window.isOpen(world)) world.withoutFootprint(() => sawRequest.set(world, "", true));
    }

    return {
      watches: {
        "*"({ before, after }: Change<KubeObject>, world) {
          if (!before || before.spec !== after?.spec) noteRequest(world);
        },
      },
      onEvent(event, world) {
        const { reason } = event;
        if (reason === "FailedCreate" || reason === "Refused") noteRequest(world);
        if (reason !== "AdmissionLatency" || !window.isOpen(world)) return;
        const key = String(detailOf(event, reason)!.latencyMs);
        histogram.set(world, key, (histogram.get(world, key) ?? 0) + 1);
      },
      judge(world) {
        const samplesMs = histogram.rows(world).flatMap(([key, count]) => Array<number>(count).fill(Number(key)));
        if (samplesMs.length === 0) {
          return sawRequest.get(world, "")
            ? held("no request called a webhook")
            : inconclusive("no request was made in the window");
        }
        const latencyMs = samplesMs.sort((a, b) => a - b)[Math.ceil((percentile * samplesMs.length) / 100) - 1]!;
        const fact = `p${percentile} of ${counted(samplesMs.length, "request")} is ${formatDuration(latencyMs)}`;
        return latencyMs <= atMost ? held(fact) : violated(`${fact}, at most ${formatDuration(atMost)} allowed`);
      },
    };
  },
});
