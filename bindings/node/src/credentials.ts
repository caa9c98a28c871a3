// Keys and AWS credentials that are functions, since they expire.
import { randomUUID } from "node:crypto";
import { UsageError } from "./errors.js";
import type { Awaitable, AwsCredentials, Model, ModelOptions } from "./options.js";
import { snakeCase } from "./encode.js";

function encodeAws({ accessKeyId, secretAccessKey, sessionToken }: AwsCredentials): object {
  return snakeCase({ accessKeyId, secretAccessKey, sessionToken });
}

/**
 * A function's place is taken by a stand-in key. So the library decides, as for any key, which
 * models share it and in which header it goes, and the request hook puts the real key there.
 */
export class Credentials {
  readonly #keys: Map<string, () => Awaitable<string>>;
  #aws: ModelOptions["awsCredentials"];

  constructor(inherited?: Credentials) {
    this.#keys = new Map(inherited ? inherited.#keys : []);
    this.#aws = inherited && inherited.#aws;
  }

  get needsHook(): boolean {
    return this.#keys.size > 0 || typeof this.#aws === "function";
  }

  encodeModel(model: Model): string | object {
    return typeof model === "string" ? model : this.encodeOptions(model);
  }

  encodeOptions({ apiKey, awsCredentials, ...others }: ModelOptions): Record<string, unknown> {
    const members = { ...snakeCase(others), api_key: apiKey };
    if (typeof apiKey === "function") this.#keys.set((members.api_key = randomUUID()), apiKey);
    if (awsCredentials) this.#addAws(awsCredentials);
    if (typeof awsCredentials === "function") return members;
    return { ...members, aws_credentials: awsCredentials && encodeAws(awsCredentials) };
  }

  /** What a function gives signs every request to Bedrock, so it would overrule any others. */
  #addAws(given: NonNullable<ModelOptions["awsCredentials"]>): void {
    const both = [given, this.#aws ?? given];
    if (both[0] !== both[1] && both.some((each) => typeof each === "function")) {
      throw new UsageError(
        "an awsCredentials function serves all models, so no model can have other credentials",
      );
    }
    this.#aws = given;
  }

  /** Gives the members of the request hook's answer that renew a request's credentials. */
  async renew(
    sent: Record<string, string>,
  ): Promise<{ headers: Record<string, string>; aws_credentials?: object }> {
    for (const [standIn, getKey] of this.#keys) {
      const header = Object.entries(sent).find(([, value]) => value.includes(standIn));
      if (!header) continue;
      const key = await getKey();
      if (typeof key !== "string" || !key) throw new UsageError("the apiKey function gave no key");
      return { headers: { [header[0]]: header[1].replace(standIn, () => key) } };
    }
    if (typeof this.#aws !== "function") return { headers: {} };
    return { headers: {}, aws_credentials: encodeAws(await this.#aws()) };
  }
}
