import assert from "node:assert/strict";
import test from "node:test";
import { compile, exists, read } from "./support.js";

const FOLDERS = { card: "cards", results: "results", policy: "policies" };

function embed(schema, host) {
  const parts = new Map([["THE SCHEMA", schema], ["ITS ID", schema.$id]]);
  return JSON.parse(JSON.stringify(host), (_, value) => parts.get(value) ?? value);
}

function pointerAtFault({ instancePath, params, propertyName }) {
  const key =
    params.additionalProperty ?? params.missingProperty ?? params.propertyName ?? propertyName;
  if (key === undefined) return instancePath;
  return `${instancePath}/${key.replaceAll("~", "~0").replaceAll("/", "~1")}`;
}

for (const [name, folder] of Object.entries(FOLDERS)) {
  if (!exists(`schemas/1.0/${name}.schema.json`)) continue;
  const schema = read(`schemas/1.0/${name}.schema.json`);

  for (const [setting, host] of Object.entries(read("tests/conformance/hosts.json"))) {
    test(`the ${name} schema, ${setting}`, () => {
      const isAlone = !host.properties;
      const validate = compile(isAlone ? { ...host, ...schema } : embed(schema, host));
      const faults = (document) =>
        validate(isAlone ? document : { guest: document })
          ? []
          : validate.errors.filter((error) => error.keyword !== "if").map(pointerAtFault);

      for (const { description, document } of read(`spec/conformance/${folder}/valid.json`)) {
        assert.deepEqual(faults(document), [], description);
      }
      for (const { description, document, pointer } of read(
        `spec/conformance/${folder}/invalid.json`,
      )) {
        const expected = isAlone ? pointer : `/guest${pointer}`;
        assert.deepEqual([...new Set(faults(document))], [expected], description);
      }
    });
  }
}
