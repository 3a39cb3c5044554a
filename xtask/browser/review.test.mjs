import assert from "node:assert/strict";
import test from "node:test";

import { Project, button, shows } from "./rig.mjs";

const labels = (page, kind) =>
  page.locator(`.node${kind}`).evaluateAll((all) => all.map((it) => it.ariaLabel).toSorted());

test("the review has the check's findings, the graph and the other worktree", async (t) => {
  const project = await Project.demo(t);
  const page = await project.open("review");
  const { findings } = project.json("check");
  await shows(page, `${findings.length} findings`);
  await shows(page, findings[0].message.replaceAll("`", ""));
  await shows(page, "1 clash");
  await shows(page, /gifts\.mjs/);

  assert.deepEqual(await labels(page, ".changed"), [
    "src/cart.postage, at src/cart.mjs:9; changed: renamed",
    "src/cart.total, at src/cart.mjs:5; changed: signature; uses src/cart.postage",
  ]);
  assert.match(
    String(await labels(page, ".broken")),
    /^src\/till\.receipt.*uses src\/cart\.postage/,
  );
  assert.match(
    String(await labels(page, ".test")),
    /cart\.test\.mjs.*till\.test\.mjs.*reaches.*total/,
  );
  await page.locator(".node.broken").focus();
  assert.equal(await page.locator(".edge.lit").count(), 3);

  await page.locator(".filters a", { hasText: "gift-cards" }).click();
  await shows(page.locator(".graph"), "src/gifts.giftCard");
});

test("it follows an agent's edits, and a person's on request", async (t) => {
  const project = Project.create(t);
  project.write("cart.py", "def total(prices):\n    return sum(prices)\n");
  project.write("till.py", "from cart import total\n\n\ndef pay():\n    return total([1])\n");
  project.commit();
  const page = await (await project.serve()).open("review");
  await shows(page, "No code has changed");
  project.agentWrites("cart.py", "def total(prices, tax):\n    return sum(prices)\n");
  await shows(page, "broken-caller");
  await page.getByText("Why").first().click();
  await shows(page, "cart.py:1");
  project.write("cart.py", "def total(prices):\n    # No tax.\n    return sum(prices)\n");
  await button(page, "Check again").click();
  await shows(page, "A certified refactor");
});

test("a large change with cycles is drawn within bounds, with no box on another", async (t) => {
  const project = Project.create(t);
  const code = (change) =>
    Array.from(
      { length: 300 },
      (_, it) =>
        `def f${it}(x):\n    return f${(it * 7 + 1) % 300}(x) + f${(it + 1) % 60}(x) + ${it < 100 ? change : 0}\n`,
    );
  project.write("knot.py", code(0).join("\n"));
  project.commit();
  project.write("knot.py", code(1).join("\n"));
  const page = await (await project.serve()).open("review");
  await shows(page, /\d+ more are left out/);
  const boxes = await page
    .locator(".node rect")
    .evaluateAll((all) => all.map((it) => it.getBoundingClientRect().toJSON()));
  assert.equal(boxes.length, 70);
  const meet = (a, b) =>
    a !== b && a.left < b.right && b.left < a.right && a.top < b.bottom && b.top < a.bottom;
  assert.ok(!boxes.some((a) => boxes.some((b) => meet(a, b))));
});
