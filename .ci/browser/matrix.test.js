// The page of `drygpu matrix`, in a browser: from real reports, from hostile ones, and from large ones.
import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { after, test } from "node:test";
import { fileURLToPath, pathToFileURL } from "node:url";
import { chromium } from "playwright-core";

const folder = fileURLToPath(new URL("../../target/browser/", import.meta.url));
mkdirSync(folder, { recursive: true });
const drygpu = (...args) => execFileSync(process.env.DRYGPU, args, { cwd: folder });
const browser = await chromium.launch({ executablePath: process.env.CHROMIUM });
after(() => browser.close());

drygpu("check", "context/", "--report", "mock.json");
const mock = JSON.parse(readFileSync(`${folder}mock.json`, "utf8"));

function save(name, report) {
  writeFileSync(folder + name, JSON.stringify(report));
  return name;
}

/** Runs `body` on the matrix of `reports`. A script error, an alert or a request for anything else fails it. */
async function onPage(name, reports, body) {
  drygpu("matrix", ...reports, "--out", `${name}.html`);
  const url = pathToFileURL(`${folder}${name}.html`).href;
  const page = await browser.newPage({ viewport: { width: 1280, height: 900 } });
  const trouble = [];
  for (const event of ["pageerror", "console", "dialog"]) page.on(event, (what) => trouble.push(`${event}: ${what}`));
  page.on("request", (request) => request.url() === url || trouble.push(request.url()));
  await page.goto(url);
  await body(page);
  assert.deepEqual(trouble, []);
  await page.close();
}

const shown = (page) => page.$$eval("tbody th", (ids) => ids.filter((id) => id.checkVisibility()).map((id) => id.textContent));

test("a cell opens its rules and the mock's trace, and hardware is named", async () => {
  const recording = fileURLToPath(new URL("../../fixtures/recordings/h200.json", import.meta.url));
  await onPage("real", ["mock.json", recording], async (page) => {
    assert.deepEqual(await page.locator("thead .badge").allTextContents(), ["◇ simulated", "■ hardware"]);
    const { id, refusals } = mock.cases.find((result) => result.refusals?.[0].rule);
    await page.fill("#text", "CONTEXT/");
    assert.ok((await shown(page)).includes(id));
    const paper = () => page.$eval("body", (body) => getComputedStyle(body).backgroundColor);
    const light = await paper();
    await page.screenshot({ path: `${folder}light.png` });
    await page.emulateMedia({ colorScheme: "dark" });
    assert.notEqual(await paper(), light);

    assert.match(await page.innerText(".hardware figcaption"), /3 logical devices of one NVIDIA/);
    await page.click(".run.simulated summary");
    const links = (machine, part) => page.locator(`.simulated svg[aria-label="Topology of ${machine}"] ${part}`).count();
    assert.deepEqual(
      [await links("4xislands", "circle"), await links("4xislands", "line"), await links("4xislands", "path")],
      [4, 2, 0],
    );
    assert.equal(await links("2xpcie-no-peer", "line"), 0);
    assert.ok((await links("3xone-way", "path")) > 0);
    await page.screenshot({ path: `${folder}dark.png` });

    await page.locator(`tr:has(th:text-is("${id}")) button`).first().press("Enter");
    const text = await page.innerText("dialog");
    assert.ok(text.includes(`${refusals[0].rule}\n  when `), text);
    assert.match(text, new RegExp(`The mock's trace on [^]*${refusals[0].call}`));
    await page.screenshot({ path: `${folder}cell.png` });
    await page.keyboard.press("Escape");
    assert.equal(await page.isVisible("dialog"), false);
  });
});

test("a result is marked if its case has changed", async () => {
  const cases = mock.cases.map((result, index) => (index === 3 ? { ...result, hash: "0" } : result));
  await onPage("stale", ["mock.json", save("older.json", { ...mock, cases })], async (page) => {
    await page.selectOption("#status", "stale");
    assert.deepEqual(await shown(page), [cases[3].id]);
    await page.screenshot({ path: `${folder}stale.png` });
  });
});

test("the summary starts with the area in which runs differ, and leads to its cases", async () => {
  const cases = (status) => ["a/1", "cuda/b/1", "cuda/c/1", "cuda/c/2"].map((id, at) => ({ id, status: at === 3 ? status : "passed" }));
  const reports = ["passed", "failed"].map((status) => save(`${status}.json`, { ...mock, adapter: status, cases: cases(status) }));
  await onPage("areas", reports, async (page) => {
    assert.deepEqual(await page.locator("#areas b").allTextContents(), ["cuda/c", "a", "cuda/b"]);
    await page.click("#areas button");
    assert.deepEqual(await shown(page), ["cuda/c/2"]);
  });
});

test("text from a report stays text", async () => {
  const text = `"'></script><!--<script><img src=x onerror=alert(1)>&amp;{body}`;
  const failure = { expected: text, got: text };
  const cases = [{ id: text, status: "failed", failure, rules: [text], machines: [text] }];
  const report = { ...mock, adapter: text, driver: text, machines: [text], devices: [{ machine: text, name: text }], cases };
  await onPage("hostile", [save("<img src=x>.json", report)], async (page) => {
    assert.deepEqual(await shown(page), [text]);
    await page.click("td button");
    assert.ok((await page.innerText("dialog")).includes(`got: ${text}`));
    assert.equal(await page.locator("img").count(), 0);
  });
});

test("2,000 cases by 6 reports filter by text and status", async (t) => {
  const ids = Array.from({ length: 2000 }, (_, index) => `usm/case/${String(index).padStart(4, "0")}`);
  const reports = ["passed", "failed", "skipped", "expected_failure", "passed", "passed"].map((status, column) => {
    const cases = ids.map((id, index) => ({ id, status: index % 100 === column ? status : "passed" }));
    const ran_on = column % 2 ? "hardware" : "simulated";
    return save(`${column}.json`, { ...mock, ran_on, adapter: `made-up ${column}`, devices: [], cases });
  });
  await onPage("large", reports, async (page) => {
    t.diagnostic(`loaded in ${await page.evaluate(() => performance.getEntriesByType("navigation")[0].duration)} ms`);
    assert.equal((await shown(page)).length, 2000);
    assert.match(await page.innerText("#areas button"), /2000 of 2000 passed\s+40 differ between runs\s+20 failed/);
    await page.selectOption("#status", "differs");
    assert.equal(await page.innerText("#count"), "40 of 2000 cases");
    await page.screenshot({ path: `${folder}large.png` });
    await page.selectOption("#status", "failed");
    await page.fill("#text", "usm /19");
    assert.deepEqual(await shown(page), ["usm/case/1901"]);
  });
});
