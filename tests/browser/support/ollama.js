// A real Ollama on a free loopback port, with a tiny model. What is missing is installed into the cache.

import { execFile, spawn } from "node:child_process";
import { once } from "node:events";
import { createWriteStream, existsSync } from "node:fs";
import { mkdir, rename, rm, writeFile } from "node:fs/promises";
import { createServer } from "node:net";
import { homedir } from "node:os";
import { delimiter, join } from "node:path";
import { pipeline } from "node:stream/promises";
import { setTimeout as sleep } from "node:timers/promises";
import { promisify } from "node:util";

const run = promisify(execFile);
const HOME = join(process.env.IMPROMPTU_CACHE ?? join(homedir(), ".cache", "impromptu"), "ollama");
const MODEL = "smollm2-135m";
const WEIGHTS = "https://huggingface.co/HuggingFaceTB/SmolLM2-135M-Instruct/resolve/main";
const FILES = [
  "config.json",
  "model.safetensors",
  "tokenizer.json",
  "tokenizer_config.json",
  "special_tokens_map.json",
];
const MODELFILE = `FROM .
TEMPLATE """{{ range .Messages }}<|im_start|>{{ .Role }}
{{ .Content }}<|im_end|>
{{ end }}<|im_start|>assistant
"""
PARAMETER stop <|im_end|>
`;

/** `baseUrl` is for the Ollama protocol. Add `/v1` for the compatible ones. */
export async function startOllama() {
  const program = await findOrInstall();
  const host = `127.0.0.1:${await freePort()}`;
  const baseUrl = `http://${host}`;
  // A home of its own keeps it away from the models and keys of an Ollama that the person uses.
  const env = { PATH: process.env.PATH, HOME, OLLAMA_HOST: host, OLLAMA_NO_CLOUD: "1" };
  await mkdir(HOME, { recursive: true });
  const server = spawn(program, ["serve"], { env, stdio: ["ignore", "ignore", "pipe"] });
  const closed = once(server, "exit");
  process.once("exit", () => server.kill());
  let log = "";
  server.stderr.on("data", (more) => (log = (log + more).slice(-2000)));
  const close = async () => {
    server.kill();
    await closed;
  };
  try {
    const models = await modelsOnceReady(baseUrl, server);
    if (!models) throw new Error(`Ollama did not start:\n${log}`);
    if (!models.some(({ name }) => name === `${MODEL}:latest`)) await createModel(program, env);
  } catch (error) {
    await close();
    throw error;
  }
  return { baseUrl, model: MODEL, close };
}

function onPath(name) {
  return process.env.PATH.split(delimiter)
    .map((folder) => join(folder, name))
    .find(existsSync);
}

async function findOrInstall() {
  const prefix = join(HOME, "conda");
  const program = onPath("ollama") ?? join(prefix, "bin", "ollama");
  if (existsSync(program)) return program;
  if (!onPath("micromamba"))
    throw new Error("Install Ollama (https://ollama.com) or micromamba, then run this again.");
  console.error("impromptu: installing Ollama");
  await run("micromamba", ["create", "-y", "-q", "-p", prefix, "-c", "conda-forge", "ollama=0.24.0=cpu*"]);
  return program;
}

async function freePort() {
  const probe = createServer().listen(0, "127.0.0.1");
  await once(probe, "listening");
  const { port } = probe.address();
  await once(probe.close(), "close");
  return port;
}

async function modelsOnceReady(baseUrl, server) {
  const deadline = Date.now() + 60_000;
  while (Date.now() < deadline && server.exitCode === null) {
    const response = await fetch(`${baseUrl}/api/tags`).catch(() => undefined);
    if (response?.ok) return (await response.json()).models;
    await sleep(100);
  }
}

async function createModel(program, env) {
  console.error("impromptu: downloading a small model (270 MB, once)");
  const folder = join(HOME, "download");
  await mkdir(folder, { recursive: true });
  for (const file of FILES.filter((file) => !existsSync(join(folder, file)))) {
    const response = await fetch(`${WEIGHTS}/${file}`);
    if (!response.ok) throw new Error(`Could not download ${WEIGHTS}/${file}: HTTP ${response.status}`);
    await pipeline(response.body, createWriteStream(join(folder, "partial")));
    await rename(join(folder, "partial"), join(folder, file));
  }
  await writeFile(join(folder, "Modelfile"), MODELFILE);
  await run(program, ["create", MODEL], { cwd: folder, env });
  await rm(folder, { recursive: true });
}
