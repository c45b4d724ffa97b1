import { formatDuration, SECOND_MS } from "@simsched/core/objects/duration";

export const formatSeconds = (seconds: number): string => formatDuration(Math.round(seconds * SECOND_MS));
