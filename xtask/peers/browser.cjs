// A person in Chromium: opens URL, takes the STEPS of a JSON list, and waits for a page with TEXT.
// A step is [selector] for a click, or [selector, text] for typing.
// OPTIONS, in JSON, may name a file that keeps their `cookies`, and one for a last `screenshot`.
const { execFileSync } = require("node:child_process");
const { existsSync } = require("node:fs");
const { chromium } = require("playwright-core");

async function main(url, steps, lastText, options = "{}") {
  const { cookies, screenshot } = JSON.parse(options);
  const browser = await chromium.launch({
    executablePath: execFileSync("which", ["chromium"], { encoding: "utf8" }).trim(),
    // The peers' pages name fonts on other hosts.
    args: ["--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1", "--disable-quic"],
  });
  const page = await browser.newPage({
    storageState: cookies && existsSync(cookies) ? cookies : undefined,
    // Only loopback can be reached, and a test's nginx signs its own certificate.
    ignoreHTTPSErrors: true,
  });
  page.setDefaultTimeout(60_000);
  try {
    await page.route((it) => it.hostname !== "127.0.0.1", (route) => route.abort());
    await page.goto(url);
    for (const [selector, text] of JSON.parse(steps)) {
      await (text === undefined ? page.click(selector) : page.fill(selector, text));
    }
    await page.getByText(lastText).first().waitFor();
    if (cookies) await page.context().storageState({ path: cookies });
  } finally {
    console.log(await page.innerText("body"));
    if (screenshot) await page.screenshot({ path: screenshot, fullPage: true });
    await browser.close();
  }
}

main(...process.argv.slice(2));
