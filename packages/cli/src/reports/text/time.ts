import { formatDuration, SECOND_MS } from "@simsched/core/internal";

export const formatSeconds = (seconds: number): string => formatDuration(Math.round(seconds * SECOND_MS));
