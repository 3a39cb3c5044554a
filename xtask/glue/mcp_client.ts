// Starts a server with the official SDK, makes the calls given as JSON, and prints all that it was told.

import { Client } from "@modelcontextprotocol/sdk/client/index.js";
import { StdioClientTransport } from "@modelcontextprotocol/sdk/client/stdio.js";

type Call = { name: string; arguments: Record<string, unknown> };

const [script, command, ...args] = process.argv.slice(2);
const calls: Call[] = JSON.parse(script);
const client = new Client({ name: "e2e", version: "1" });
await client.connect(new StdioClientTransport({ command, args }));

// From here on the SDK checks each result against its tool's output schema.
const listed = await client.listTools();
const tools = listed.tools.map((it) => [it.name, it.description, it.inputSchema, it.outputSchema]);
const results = await Promise.all(calls.map((call) => client.callTool(call)));
await client.close();
console.log(JSON.stringify({ tools, results }));
