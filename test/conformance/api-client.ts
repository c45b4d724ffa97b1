// Just enough of a Kubernetes client: JSON requests and watches, to a port on loopback.
import type { IncomingMessage } from "node:http";
import { Agent, request } from "node:https";
import { createInterface } from "node:readline";
import { text } from "node:stream/consumers";
import { kindNamed } from "@simsched/core/api/kinds";
import type { KubeObject } from "@simsched/core/api/shapes/meta";

export type Method = "GET" | "POST" | "PUT" | "PATCH" | "DELETE";

/** Rejects with `ApiError`. A PATCH is a JSON merge patch unless `contentType` says otherwise. */
export type Api = <Reply = KubeObject>(
  method: Method,
  path: string,
  body?: unknown,
  contentType?: string,
) => Promise<Reply>;

export interface WatchEvent<T> {
  type: "ADDED" | "MODIFIED" | "DELETED";
  object: T;
}

export class ApiError extends Error {
  readonly status: number;

  constructor(status: number, message: string) {
    super(message);
    this.status = status;
  }
}

export function ignoreMissing(error: unknown): void {
  if (!(error instanceof ApiError && error.status === 404)) throw error;
}

export const STRATEGIC_MERGE = "application/strategic-merge-patch+json";

/** Without a namespace, the path of all objects of that kind. */
export function collectionPath(kind: string, namespace?: string): string {
  const info = kindNamed(kind);
  if (!info) throw new Error(`objects of kind ${kind} cannot be sent to the control plane`);
  const scope = info.namespaced && namespace ? `/namespaces/${namespace}` : "";
  return `/${info.group ? "apis" : "api"}/${info.apiVersion}${scope}/${info.plural}`;
}

export const objectPath = ({ kind, metadata }: Pick<KubeObject, "kind" | "metadata">): string =>
  `${collectionPath(kind, metadata.namespace ?? "default")}/${metadata.name}`;

export class ApiClient {
  readonly #port: number;
  readonly #token: string | undefined;
  readonly #agent: Agent;

  constructor(port: number, certificate: Buffer, token?: string) {
    this.#port = port;
    this.#token = token;
    this.#agent = new Agent({ ca: certificate, keepAlive: true, maxSockets: 64 });
  }

  readonly api: Api = async (method, path, body, contentType) => {
    const response = await this.#send(method, path, body, contentType);
    const content = await text(response);
    const reply = response.headers["content-type"]?.startsWith("application/json") ? JSON.parse(content) : content;
    if (response.statusCode! >= 300) throw new ApiError(response.statusCode!, reply.message ?? content);
    return reply;
  };

  /** Each object that is there, then each change, for as long as the server lives. */
  async *watch<T extends KubeObject>(path: string): AsyncGenerator<WatchEvent<T>> {
    const response = await this.#send("GET", `${path}?watch=true&resourceVersion=0&timeoutSeconds=86400`);
    if (response.statusCode! >= 300) throw new ApiError(response.statusCode!, await text(response));
    for await (const line of createInterface({ input: response })) {
      const event = JSON.parse(line);
      if (event.type === "ERROR") throw new ApiError(event.object.code, event.object.message);
      yield event;
    }
  }

  close(): void {
    this.#agent.destroy();
  }

  #send(method: Method, path: string, body?: unknown, contentType?: string): Promise<IncomingMessage> {
    const payload = body === undefined ? "" : JSON.stringify(body);
    const headers = {
      "content-type": contentType ?? (method === "PATCH" ? "application/merge-patch+json" : "application/json"),
      "content-length": Buffer.byteLength(payload),
      ...(this.#token && { authorization: `Bearer ${this.#token}` }),
    };
    const target = { host: "127.0.0.1", port: this.#port, agent: this.#agent };
    return new Promise((resolve, reject) => {
      request({ ...target, method, path, headers }, resolve)
        .on("error", reject)
        .end(payload);
    });
  }
}
