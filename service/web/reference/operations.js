import { h, inline } from "../lib/dom.js";
import { prose, resolved, sample } from "./contract.js";
import { fieldList, shapeOf, typeOf } from "./schemas.js";
import { tryIt } from "./trying.js";

export const route = ({ method, path }) =>
  h("code.route", h("b.method", { class: method.toLowerCase() }, method), " ", path);

function content(byMediaType = {}) {
  return Object.entries(byMediaType).map(([mediaType, media]) => {
    const schema = media["x-message-schema"] ?? media.schema ?? {};
    return [
      h("p", typeOf(schema), " ", h("small", mediaType)),
      schema.$ref && shapeOf(schema),
      "example" in media && h("details", h("summary", "Example"), sample(media.example)),
    ];
  });
}

function reply([status, named]) {
  const { description, headers = {}, content: media } = resolved(named);
  return h(
    "details.reply",
    { open: status.startsWith("2") },
    h("summary", h("b", status), " ", inline(description)),
    content(media),
    Object.entries(headers).map(([name, header]) =>
      h("p.hint", "Header ", h("code", name), ": ", inline(resolved(header).description)),
    ),
  );
}

export function operationPage(operation, signal) {
  const { parameters, requestBody, security = [] } = operation;
  const needsToken = security.length > 0 && security.every((way) => Object.keys(way).length);
  const access = needsToken ? "needs a token" : security.length ? "token optional" : "no token";
  return [
    h("h1", operation.summary),
    h("div.row", route(operation), h("span.tag", access)),
    prose(operation.description),
    parameters.length > 0 && [
      h("h2", "Parameters"),
      fieldList(parameters.map((one) => ({ ...one, note: one.required ? one.in : `${one.in}, optional` }))),
    ],
    requestBody && [h("h2", "Body"), content(requestBody.content)],
    h("h2", "Replies"),
    h("div", Object.entries(operation.responses).map(reply)),
    tryIt(operation, needsToken, signal),
  ];
}
