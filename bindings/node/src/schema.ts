// Schemas: JSON Schema as it is, or any library's by the interface of standardschema.dev.
import { UsageError } from "./errors.js";

/** A JSON Schema. */
export type JsonSchema = Readonly<Record<string, unknown>> & { readonly "~standard"?: never };

interface Issue {
  readonly message: string;
  readonly path?: readonly (PropertyKey | { readonly key: PropertyKey })[] | undefined;
}

type Verdict<Output> =
  { readonly value: Output; readonly issues?: undefined } | { readonly issues: readonly Issue[] };

/** A Standard Schema that can also give its JSON Schema, as those of zod 4.2 and later can. */
export interface StandardSchema<Output = unknown> {
  readonly "~standard": {
    readonly vendor: string;
    readonly validate: (value: unknown) => Verdict<Output> | Promise<Verdict<Output>>;
    readonly jsonSchema?: {
      readonly input: (options: { target: "draft-2020-12" }) => Record<string, unknown>;
    };
    readonly types?: { readonly output: Output } | undefined;
  };
}

/** Either kind of schema, for values of the type `Output`. */
export type Schema<Output = unknown> = StandardSchema<Output> | JsonSchema;

export function isStandard<Output>(
  schema: Schema<Output> | undefined,
): schema is StandardSchema<Output> {
  return schema?.["~standard"] !== undefined;
}

export function toJsonSchema(schema: Schema | undefined): JsonSchema | undefined {
  if (!isStandard(schema)) return schema;
  const { jsonSchema, vendor } = schema["~standard"];
  if (!jsonSchema) {
    throw new UsageError(
      `this ${vendor} schema cannot give its JSON Schema: use a version or an adapter that has Standard JSON Schema, or give a JSON Schema`,
    );
  }
  // Some servers reject a member that names the draft.
  return { ...jsonSchema.input({ target: "draft-2020-12" }), $schema: undefined };
}

function describe({ message, path = [] }: Issue): string {
  const keys = path.map((part) => String(typeof part === "object" ? part.key : part));
  return keys.length > 0 ? `${keys.join(".")}: ${message}` : message;
}

/** Applies what JSON Schema cannot say: a Standard Schema's defaults, transforms and refinements. */
export async function refine(
  schema: Schema | undefined,
  value: unknown,
): Promise<{ value: unknown } | { objection: string }> {
  if (!isStandard(schema)) return { value };
  const verdict = await schema["~standard"].validate(value);
  return verdict.issues ? { objection: verdict.issues.map(describe).join("\n") } : verdict;
}
