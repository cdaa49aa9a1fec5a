// An MCP host on the official TypeScript SDK. Usage: sdk_host.cjs JOB
// The job is JSON: `server` (a URL or a command line), `revision` and `calls`.
const { Client, StreamableHTTPClientTransport } = require("@modelcontextprotocol/client");
const { StdioClientTransport } = require("@modelcontextprotocol/client/stdio");

function transport(server) {
  if (!Array.isArray(server)) return new StreamableHTTPClientTransport(new URL(server));
  return new StdioClientTransport({ command: server[0], args: server.slice(1) });
}

async function converse({ server, revision, calls }) {
  const client = new Client(
    { name: "interop", version: "1.0.0" },
    {
      capabilities: { elicitation: { form: {} } },
      versionNegotiation: { mode: revision < "2026" ? "legacy" : "auto" },
    },
  );
  let user;
  client.setRequestHandler("elicitation/create", ({ params }) => {
    user.prompts.push(params.message);
    if (!user.approves) return { action: "decline" };
    const boxes = Object.keys(params.requestedSchema.properties);
    return { action: "accept", content: Object.fromEntries(boxes.map((box) => [box, true])) };
  });

  await client.connect(transport(server));
  const tools = (await client.listTools()).tools.map((tool) => tool.name);
  const results = [];
  for (const call of calls) {
    user = { approves: call.approve, prompts: [] };
    const result = await client.callTool({ name: call.tool, arguments: call.arguments });
    results.push({ ...result, prompts: user.prompts });
  }
  console.log(JSON.stringify({ revision: client.getNegotiatedProtocolVersion(), tools, results }));
  await client.close();
}

converse(JSON.parse(process.argv[2]));
