// Draws a change, what depends on it and the tests that reach it. The engine has placed them.

/** @import { Drawing, ImpactNode } from "./api.d.ts" */

import { h, svg } from "./dom.js";
import { prose } from "./parts.js";

/** @param {ImpactNode} node */
function sort({ changes, is_test: isTest }) {
  if (changes.length > 0) return "changed";
  return isTest ? "test" : "user";
}

/** A curve that leaves and meets each point level. @param {number[][]} points */
function curve([start, ...rest]) {
  let [x, y] = start;
  return rest.reduce((path, [nextX, nextY]) => {
    const middle = (x + nextX) / 2;
    const piece = ` C${middle},${y} ${middle},${nextY} ${nextX},${nextY}`;
    [x, y] = [nextX, nextY];
    return path + piece;
  }, `M${x},${y}`);
}

/** @param {Drawing} drawing */
export function graph({ impact, boxes, lines, width, height }) {
  const edges = impact.edges.map(({ grade }, at) =>
    svg("path", { class: `edge ${grade}`, d: curve(lines[at]), "marker-end": "url(#arrow)" }),
  );

  /** @param {number | null} node */
  const light = (node) => () =>
    impact.edges.forEach(({ from, to }, at) =>
      edges[at].classList.toggle("lit", from === node || to === node),
    );

  const nodes = impact.nodes.map((node, at) => {
    const { x, y, title, place, ...size } = boxes[at];
    const causes = impact.edges
      .filter((it) => it.to === at)
      .map((it) => impact.nodes[it.from].name);
    const label = [
      `${node.name}, at ${node.path}:${node.line}`,
      node.changes.length > 0 && `changed: ${node.changes.join(", ")}`,
      causes.length > 0 && `${node.is_test ? "a test that reaches" : "uses"} ${causes.join(", ")}`,
      node.has_finding && "it has a finding",
    ]
      .filter(Boolean)
      .join("; ");
    const [pointerenter, pointerleave] = [light(at), light(null)];
    return svg(
      "g",
      {
        class: `node ${sort(node)}${node.has_finding ? " broken" : ""}`,
        id: `node-${at}`,
        transform: `translate(${x} ${y})`,
        role: "img",
        tabindex: 0,
        "aria-label": label,
        pointerenter,
        pointerleave,
        focus: pointerenter,
        blur: pointerleave,
      },
      svg("title", {}, label),
      svg("rect", { ...size, rx: node.is_test ? 20 : 6 }),
      svg("text", { x: 12, y: 19 }, title),
      svg(
        "text",
        { class: "place", x: 12, y: 36 },
        node.changes.length > 0 ? node.changes.join(", ") : place,
      ),
    );
  });

  const arrow = svg(
    "marker",
    {
      id: "arrow",
      viewBox: "0 0 8 8",
      refX: 8,
      refY: 4,
      markerWidth: 8,
      markerHeight: 8,
      markerUnits: "userSpaceOnUse",
      orient: "auto",
    },
    svg("path", { d: "M0,0 L8,4 L0,8z" }),
  );
  const legend = {
    changed: "Changed",
    user: "Depends on it",
    test: "Test",
    broken: "Has a finding",
  };
  return [
    h(
      "div",
      { class: "graph" },
      svg(
        "svg",
        { width, height, role: "group", "aria-label": "Graph of the change" },
        svg("defs", {}, arrow),
        edges,
        nodes,
      ),
    ),
    h(
      "p",
      { class: "row legend dim" },
      Object.entries(legend).map(([name, text]) => h("span", { class: name }, text)),
      h("span", { class: "seen" }, "Seen in a test run"),
    ),
    impact.left_out > 0 &&
      h(
        "p",
        { class: "dim" },
        prose(
          `${impact.left_out} more are left out; \`jackstay chart diff\` and \`jackstay uses\` list them.`,
        ),
      ),
    !impact.has_traces &&
      h(
        "p",
        { class: "dim" },
        prose(
          "Only tests that name the code are shown. After one `jackstay test`, so are all that enter it.",
        ),
      ),
  ];
}
