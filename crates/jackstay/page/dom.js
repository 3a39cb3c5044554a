// Makes elements, and keeps a part of the page in step with the engine.
//
// Invariant: a string only ever becomes a text node or an attribute's value.

/** @typedef {Node | string | number | false | null | undefined} Leaf */
/** @typedef {Leaf | readonly Content[]} Content */
/** @typedef {string | number | boolean | null | undefined | ((event: Event) => void)} Attribute */
/** @typedef {Record<string, Attribute>} Attributes */

/** Characters that would hide text, or show it in another order than a shell reads it. */
const HIDDEN = /(?![\n\t\u200c\u200d])[\p{Cc}\p{Cf}\u2028\u2029]/gu;

/** @param {string} text */
export function visible(text) {
  const escape = (/** @type {string} */ it) => `\\u{${it.codePointAt(0)?.toString(16)}}`;
  return text.replaceAll("\r\n", "\n").replace(HIDDEN, escape);
}

/** @param {Content} content @returns {(Node | string)[]} */
function nodes(content) {
  if (Array.isArray(content)) return content.flatMap(nodes);
  if (content instanceof Node) return [content];
  return content || content === 0 ? [visible(String(content))] : [];
}

/** @param {Element} element @param {Content[]} content */
export function fill(element, ...content) {
  element.replaceChildren();
  for (const node of nodes(content)) element.append(node);
}

/**
 * A function is a listener, and a name that starts with `--` a style's variable.
 * @template {HTMLElement | SVGElement} Made
 * @param {Made} element @param {Attributes} attributes @param {Content[]} content
 */
function dress(element, attributes, content) {
  for (const [name, value] of Object.entries(attributes)) {
    if (value === false || value === null || value === undefined) continue;
    if (typeof value === "function") element.addEventListener(name, value);
    else if (name.startsWith("--")) element.style.setProperty(name, String(value));
    else element.setAttribute(name, value === true ? "" : String(value));
  }
  fill(element, content);
  return element;
}

/**
 * @template {keyof HTMLElementTagNameMap} Tag
 * @param {Tag} tag @param {Attributes} attributes @param {Content[]} content
 */
export function h(tag, attributes = {}, ...content) {
  return dress(document.createElement(tag), attributes, content);
}

/** @param {keyof SVGElementTagNameMap} tag @param {Attributes} attributes @param {Content[]} content */
export function svg(tag, attributes = {}, ...content) {
  return dress(document.createElementNS("http://www.w3.org/2000/svg", tag), attributes, content);
}

/**
 * Replaces what `element` holds, and keeps the reader's place, focus and open folds by their ids.
 * @param {HTMLElement} element @param {Content} content
 */
export function redraw(element, content) {
  const focused = element.contains(document.activeElement) ? document.activeElement : null;
  const folds = [...element.querySelectorAll("details")].map((it) => ({
    id: it.id,
    open: it.open,
  }));
  const { top } = element.getBoundingClientRect();
  const marks = element.scrollTop > 0 ? [...element.querySelectorAll("[id]")] : [];
  const mark = marks.find((it) => it.getBoundingClientRect().top >= top);
  const { scrollTop, scrollLeft } = element;
  const markTop = mark?.getBoundingClientRect().top ?? 0;

  fill(element, content);
  for (const { id, open } of folds) document.getElementById(id)?.toggleAttribute("open", open);
  element.scrollTo(scrollLeft, scrollTop);
  const moved = mark && document.getElementById(mark.id)?.getBoundingClientRect().top;
  if (moved !== undefined) element.scrollBy(0, moved - markTop);
  const heir = focused && (document.getElementById(focused.id) ?? element.closest("[tabindex]"));
  /** @type {HTMLElement | null} */ (heir)?.focus({ preventScroll: true });
}

/**
 * Gives a function that loads and shows it again. One load runs at a time, and an answer that is
 * as the last one was changes nothing.
 * @template Answer
 * @param {HTMLElement} element
 * @param {() => Promise<Answer>} load
 * @param {(answer: Answer) => Content} show
 * @param {(error: unknown) => Content} showError
 */
export function region(element, load, show, showError) {
  let shown = "";
  let last = Promise.resolve();
  let isQueued = false;
  const run = async () => {
    isQueued = false;
    element.ariaBusy = "true";
    try {
      const answer = await load();
      const text = JSON.stringify([answer]);
      if (text !== shown) redraw(element, show(answer));
      shown = text;
    } catch (error) {
      shown = "";
      redraw(element, showError(error));
    }
    element.ariaBusy = "false";
  };
  return () => {
    if (!isQueued) last = last.then(run);
    isQueued = true;
    return last;
  };
}
