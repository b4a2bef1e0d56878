// Trunk's hook: adds the stage and the shelf to the site that it is building.
import { execFileSync } from "node:child_process";
import { fileURLToPath } from "node:url";

for (const step of ["assets.js", "shelf.js"]) {
  const script = fileURLToPath(new URL(step, import.meta.url));
  execFileSync(process.execPath, [script, String(process.env.TRUNK_STAGING_DIR)], { stdio: "inherit" });
}
