// A person in Chromium: opens URL, takes the STEPS of a JSON list, and waits for a page with TEXT.
// A step is [selector] for a click, or [selector, text] for typing.
const { execFileSync } = require("node:child_process");
const { chromium } = require("playwright-core");

async function main(url, steps, lastText) {
  const browser = await chromium.launch({
    executablePath: execFileSync("which", ["chromium"], { encoding: "utf8" }).trim(),
    // The peers' pages name fonts on other hosts.
    args: ["--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1", "--disable-quic"],
  });
  const page = await browser.newPage();
  page.setDefaultTimeout(60_000);
  try {
    await page.route((it) => it.hostname !== "127.0.0.1", (route) => route.abort());
    await page.goto(url);
    for (const [selector, text] of JSON.parse(steps)) {
      await (text === undefined ? page.click(selector) : page.fill(selector, text));
    }
    await page.getByText(lastText).first().waitFor();
  } finally {
    console.log(await page.innerText("body"));
    await browser.close();
  }
}

main(...process.argv.slice(2));
