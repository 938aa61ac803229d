// Uses the pages that tests/cli/connectivity/page.rs writes, as a person would.

import { deepEqual, equal, match, ok } from "node:assert/strict";
import { readFileSync } from "node:fs";
import { after, test } from "node:test";

import { launch, open } from "./browser.mjs";

const browser = await launch();
after(() => browser.close());

const on = (name, title, steps, viewport) =>
  test(title, async () => {
    const user = await open(browser, name, viewport);
    await steps(user);
    deepEqual(user.errors, []);
    await user.page.close();
  });

on("shop", "a click on a connection shows its rules", async ({ page, texts, middleOf, title }) => {
  deepEqual((await texts(".group .heading")).sort(), ["From outside", "To outside", "analytics", "edge", "payments", "shop"]);
  deepEqual([await texts(".node.open"), (await texts(".node:has(circle)")).sort()], [["reports"], ["gateway", "web"]]);
  const ends = [await middleOf(".node", "cart"), await middleOf(".node", "cache")];
  const middle = await page.$$eval(
    ".stroke",
    (paths, ends) => {
      const along = (path, share) => DOMPoint.fromPoint(path.getPointAtLength(path.getTotalLength() * share)).matrixTransform(path.getScreenCTM());
      const gap = (path) => ends.reduce((sum, [x, y], share) => sum + Math.hypot(along(path, share).x - x, along(path, share).y - y), 0);
      const { x, y } = along(paths.sort((a, b) => gap(a) - gap(b))[0], 0.5);
      return [x, y];
    },
    ends,
  );
  await page.mouse.click(...middle);
  equal(await title(), "shop/cart → shop/cache");
  deepEqual(await texts(".reason"), ["egress rule 1 of NetworkPolicy shop/cart allows TCP 6379", "ingress rule 1 of NetworkPolicy shop/cache allows TCP 6379"]);
  deepEqual(await texts("figcaption"), ["shop/policies.yaml:75", "shop/policies.yaml:133"]);
});

for (const name of ["shop", "focus", "odd"]) {
  on(name, `the page of ${name} counts as the command does`, async ({ texts, title }) => {
    const [, connections, workloads] = /^(\d+ connections?) for (\d+ workloads?)/m.exec(readFileSync(`${process.env.PAGES}/${name}.txt`, "utf8"));
    equal(await title(), connections);
    ok((await texts("#panel p"))[0].startsWith(workloads));
  });
}

on("focus", "a partial page says so, and claims nothing of a neighbour", async ({ texts, click }) => {
  match((await texts("#banner"))[0], /partial: it holds the connections of 1 of 11 workloads/);
  await click(".node", "orders");
  match((await texts("#panel"))[0], /These lists are partial.*Reached from \(0 on this page\)None is listed, but there may be some/);
  await click(".node", "db");
  deepEqual(await texts("#panel h3"), ["Reached from (3)", "Can reach (0)"]);
});

on("large", "a filter does not change whom a card reaches", async ({ texts, filter }) => {
  const footers = await texts(".footer");
  await filter("8080/TCP app-1");
  ok((await texts(".node")).length > 60);
  deepEqual(await texts(".footer"), footers);
});

on("shop", "addresses match by what they hold", async ({ filter, rows, click, texts }) => {
  const wide = ["any address → edge/gateway (IPv4 and IPv6)", "any address → analytics/reports (IPv4 and IPv6)", "reports → any address (IPv4 and IPv6)"];
  for (const [text, more] of [["8.8.8.8", []], ["2001:db8::1", []], ["203.0.113.0/24", ["charges → 203.0.113.0/24"]], ["0.0.0.0/0", ["charges → 203.0.113.0/24"]]]) {
    await filter(text);
    deepEqual((await rows()).sort(), [...wide, ...more].sort(), text);
  }
  await click(".node", "203.0.113.0/24");
  deepEqual((await rows()).slice(0, 2), ["analytics/reports · as part of any address (IPv4 and IPv6)", "payments/charges"]);
  await filter("payments/charges 8.8.8.8");
  deepEqual(await texts("#empty"), ["Nothing matches the filter."]);
});

on("odd", "the filter takes ports and peers as the command does", async ({ filter, rows }) => {
  const [sql, dns, range] = ["web → db[Pod]", "web → db[Deployment]", "web → workshop/db"];
  for (const [text, expected] of [
    ["TCP 5432", [sql]],
    ["5432/tcp", [sql]],
    ["UDP 5432", []],
    ["53/UDP", [dns]],
    ["53/TCP", []],
    ["8000-8010", [range]],
    ["8005", [range]],
    ["TCP 5432,8010,UDP 53", [dns, sql, range]],
    ["workshop/*", [range]],
    ["shop/db", [dns, sql]],
    ["*/d* udp", [dns]],
    ["pod/shop/db", [sql]],
    ["sql.shop.svc", [sql]],
    ["shop/role=dns", [dns]],
    ["img.cdn.example.com", ["web → *.cdn.example.com"]],
  ]) {
    await filter(text);
    deepEqual(await rows(), expected, text);
  }
});

on("odd", "namesakes are told apart, and a warning stays in sight", async ({ click, texts, rows }) => {
  deepEqual((await texts(".node")).filter((name) => name.startsWith("db")).sort(), ["db", "db[Deployment]", "db[Pod]"]);
  await click(".node", "db[Pod]");
  match((await texts("#banner"))[0], /broken\.yaml/);
  await click("#panel .link", "Show only its connections");
  deepEqual(await rows(), ["web → db[Pod]"]);
});

on("odd", "a long rule shows the peer that matches", async ({ click, texts }) => {
  await click("#panel .row span", "web → db[Pod]");
  match((await texts("pre .peer")).join(), /app: web/);
});

on("odd", "markup in a name is shown as written", async ({ click, texts }) => {
  const name = "<img src=x></script><!--";
  await click(".node", name);
  deepEqual([await texts("#panel h2, #panel code"), await texts("img")], [[`shop/${name}`, `app=${name}`], []]);
});

on("shop", "a count lists its workloads", async ({ click, texts }) => {
  await click("#marks .exposed");
  deepEqual(await texts("#marked .row span:first-child"), ["edge/gateway", "shop/web"]);
  await click("#marks .open");
  deepEqual(await texts("#marked .row span"), ["analytics/reports", "ingress and egress"]);
});

on("shop", "Back undoes a step, and a typed word is one", async ({ page, click, filter, title }) => {
  const first = await title();
  await filter("shop/");
  const second = await title();
  await click(".node", "db");
  for (const [step, expected] of [[-1, second], [-1, first], [2, "shop/db"]]) {
    await page.evaluate((step) => history.go(step), step);
    await page.waitForFunction((expected) => document.querySelector("#panel h2").textContent === expected, {}, expected);
  }
});

on("large", "the keyboard reaches the panel at once", async ({ page, title }) => {
  const tabTo = async (selector) => {
    for (let count = 1; count <= 10; count++) {
      await page.keyboard.press("Tab");
      if (await page.evaluate((selector) => Boolean(document.activeElement.closest(selector)), selector)) return true;
    }
  };
  await page.focus("#filter");
  ok(await tabTo("#panel"));
  await page.focus("#filter");
  ok(await tabTo("#picture [role=button]"));
  for (const key of ["End", "ArrowLeft", " "]) await page.keyboard.press(key);
  equal(await title(), "team-9/app-19");
  equal(await page.evaluate(() => document.activeElement.id), "panel");
});

on("large", "two hundred workloads are readable, and named in the matrix", async ({ page, texts, click, middleOf, smallestText, title }) => {
  const overlapping = await page.$$eval(".node rect", (all) => {
    const boxes = all.map((it) => it.getBoundingClientRect());
    return boxes.filter((a, index) => boxes.slice(0, index).some((b) => a.left < b.right && b.left < a.right && a.top < b.bottom && b.top < a.bottom)).length;
  });
  deepEqual([(await texts(".node")).length, overlapping, (await smallestText(".node text")) >= 10], [201, 0, true]);
  await click("#views button", "Matrix");
  ok((await smallestText("text.name")) >= 10);
  const [, y] = await middleOf("text.name", "team-0/app-0");
  const [x] = await middleOf("text.name[transform]", "team-0/app-1");
  await page.mouse.click(x, y);
  equal(await title(), "team-0/app-0 → team-0/app-1");
  await page.mouse.move(800, 700);
  await page.mouse.down();
  await page.mouse.move(300, 200, { steps: 3 });
  await page.mouse.up();
  const names = await texts("text.name");
  ok(names.includes("team-4/app-0") && !names.includes("team-0/app-0"));
});

on(
  "shop",
  "on a phone the map can be read, and zoomed with two fingers",
  async ({ page, smallestText }) => {
    const before = await smallestText(".node text");
    ok(before >= 10);
    ok(await page.evaluate(() => document.documentElement.scrollWidth <= innerWidth));
    const fingers = [await page.touchscreen.touchStart(150, 300), await page.touchscreen.touchStart(230, 300)];
    await fingers[1].move(270, 300);
    await fingers[1].move(310, 300);
    await page.waitForFunction((before) => document.querySelector(".node text").getScreenCTM().a * 12 > before * 1.5, {}, before);
    for (const finger of fingers) await finger.end();
  },
  { width: 390, height: 800, ...(process.env.BROWSER === "chromium" && { hasTouch: true, isMobile: true }) },
);

on("dense", "typing among thousands of connections draws once, and little", async ({ page, title }) => {
  const counts = await page.evaluate(async () => {
    const [input, panel] = ["filter", "panel"].map((id) => document.getElementById(id));
    const changes = new MutationObserver(() => {});
    changes.observe(panel, { childList: true });
    for (const letter of "team-1") {
      input.value += letter;
      input.dispatchEvent(new Event("input"));
    }
    return [changes.takeRecords().length, document.querySelectorAll("*").length];
  });
  ok(counts[0] === 0 && counts[1] < 4000, `${counts}`);
  await page.waitForFunction(() => location.hash.includes("team-1"));
  match(await title(), /left by the filter/);
});
