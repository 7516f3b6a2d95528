// Zoom and search in a report's flame graphs. A graph is whole without them.
'use strict';

/**
 * @param {Element} graph
 * @param {Element} frame
 */
function zoom(graph, frame) {
  for (const each of graph.querySelectorAll('.frame')) {
    each.classList.toggle('zoomed', each.contains(frame));
    each.classList.toggle('aside', !each.contains(frame) && !frame.contains(each));
  }
}

/**
 * @param {Element} graph
 * @param {string} text
 */
function search(graph, text) {
  let found = 0;
  for (const label of graph.querySelectorAll('.frame > button')) {
    const matches = (label.textContent ?? '').toLowerCase().includes(text.toLowerCase());
    label.classList.toggle('unmatched', !matches);
    if (matches) found += 1;
  }
  return found;
}

for (const graph of document.querySelectorAll('.flame')) {
  const input = /** @type {HTMLInputElement} */ (graph.querySelector('input'));
  const reading = /** @type {Element} */ (graph.querySelector('output'));
  input.hidden = false;
  input.addEventListener('input', () => {
    const found = search(graph, input.value);
    reading.textContent = input.value ? `${found} ${found === 1 ? 'frame matches' : 'frames match'}` : '';
  });
  for (const label of graph.querySelectorAll('button')) {
    label.addEventListener('click', () => zoom(graph, /** @type {Element} */ (label.parentElement)));
    for (const event of ['pointerenter', 'focus']) {
      label.addEventListener(event, () => (reading.textContent = label.title));
    }
  }
}
