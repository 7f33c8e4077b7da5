/* global document */

import { cleanStream, split } from "unthink";

const { content, boundary } = split(await (await fetch("/reply.txt")).text());
const body = (await fetch("/events")).body.pipeThrough(cleanStream({ mode: "drop" }));
const output = document.createElement("output");
output.textContent = JSON.stringify({ content, boundary, events: await new Response(body).text() });
document.body.append(output);
