// Starts a server with the official TypeScript client, makes the calls given as
// JSON, and prints what the client saw.
import { Client } from "@modelcontextprotocol/client";
import { StdioClientTransport } from "@modelcontextprotocol/client/stdio";

const [command, calls] = process.argv.slice(2);
const client = new Client({ name: "test", version: "1" });
await client.connect(new StdioClientTransport({ command, args: ["mcp"], env: process.env }));
const { tools } = await client.listTools();
const answers = [];
for (const call of JSON.parse(calls)) {
  const { content, isError } = await client.callTool(call);
  answers.push({ text: content[0].text, isError });
}
console.log(JSON.stringify({ instructions: client.getInstructions(), tools, answers }));
await client.close();
