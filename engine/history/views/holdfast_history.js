// The history page's filter and switch, and the reading of a chart under the pointer. The page is whole without them.
'use strict';

const filter = /** @type {HTMLInputElement} */ (document.getElementById('filter'));
const check = /** @type {HTMLSelectElement} */ (document.getElementById('check'));
const items = [.../** @type {NodeListOf<HTMLElement>} */ (document.querySelectorAll('[data-name]'))];
const commitLink = document.body.dataset.commitLink;

function applyFilter() {
  const words = filter.value.toLowerCase().split(/\s+/);
  for (const item of items) {
    const name = (item.dataset.name ?? '').toLowerCase();
    item.hidden = !words.every((word) => name.includes(word)) || ![item.dataset.check, ''].includes(check.value);
  }
}

/** @param {PointerEvent} event */
function showReading(event) {
  const chart = /** @type {Element} */ (event.target).closest('svg');
  const label = chart?.parentElement?.querySelector('.reading');
  if (!chart?.dataset.readings || !label) return;
  const box = chart.getBoundingClientRect();
  const across = (chart.viewBox.baseVal.width * (event.clientX - box.left)) / box.width;
  /** @param {string[]} reading */
  const distance = (reading) => Math.abs(Number(reading[0]) - across);
  const readings = chart.dataset.readings.trim().split('\n').map((line) => line.split(' '));
  const [x, commit, ...words] = readings.reduce((best, each) => (distance(each) < distance(best) ? each : best));
  const link = document.createElement('a');
  link.textContent = commit.slice(0, 10);
  if (commitLink) link.href = commitLink + commit;
  label.replaceChildren(link, ` · ${words.join(' ')}`);
  chart.querySelector('.cursor')?.setAttribute('d', `M${x} 0v${chart.viewBox.baseVal.height}`);
}

for (const title of new Set(items.map((item) => item.dataset.check).sort())) {
  check.add(Object.assign(document.createElement('option'), { value: title, text: title }));
}
check.hidden = check.length < 3;
check.addEventListener('change', applyFilter);
filter.hidden = false;
filter.addEventListener('input', applyFilter);
document.addEventListener('pointermove', showReading);
document.addEventListener('pointerdown', showReading);
