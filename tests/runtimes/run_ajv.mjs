import { text } from "node:stream/consumers";
import Ajv from "ajv/dist/2020.js";

const { schema, files } = JSON.parse(await text(process.stdin));
const validate = new Ajv({ strictTypes: true }).compile(schema);
console.log(JSON.stringify(files.map((file) => validate(JSON.parse(file)))));
