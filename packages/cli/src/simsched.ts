#!/usr/bin/env node
import module from "node:module";

// Node has this from version 22 on. It covers only what is loaded afterwards.
(module as { enableCompileCache?(): void }).enableCompileCache?.();
await import("./main.ts");
