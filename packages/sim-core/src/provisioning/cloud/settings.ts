import * as z from "zod";
import { durationField } from "../../api/field-schemas.ts";

export const cloudSettingsSchema = z
  .strictObject({
    deleteDeadNodesAfter: durationField
      .optional()
      .describe("How long a node is NotReady before the provider deletes it; default: for ever."),
  })
  .prefault({});

export type CloudSettings = z.output<typeof cloudSettingsSchema>;
