// What the pages share. Text from mail only ever becomes text nodes.

/**
 * @param {string} op
 * @returns {Promise<any>}
 */
export const ask = (op, fields = {}) => messenger.runtime.sendMessage({ op, ...fields });

/** @param {string} id */
export const byId = (id) => /** @type {HTMLElement} */ (document.getElementById(id));

/**
 * @template {keyof HTMLElementTagNameMap} Tag
 * @param {Tag} tag
 * @param {object} properties
 * @param {(Node | string)[]} children
 */
export function element(tag, properties, ...children) {
  const made = document.createElement(tag);
  Object.assign(made, properties).append(...children);
  return made;
}

/** @param {string[]} sentences */
export const paragraphs = (sentences, className = "") => sentences.map((text) => element("p", { className }, text));

/** @param {unknown} error Null clears it. */
export function showProblem(error) {
  byId("problem").textContent = error ? /** @type {Error} */ (error).message : "";
}
