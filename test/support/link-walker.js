// Runs in the page, in any browser: follows links as a reader would, and says which of them break their promise.
// biome-ignore lint/correctness/noUnusedVariables: the tests call it in the page.
const linkWalker = (() => {
  const one = (selector) => document.querySelector(selector);
  const all = (selector) => [...document.querySelectorAll(selector)];
  const textOf = (selector) => one(selector)?.textContent ?? '';
  const numbersIn = (text) => text.match(/\d[\d,]*(\.\d+)?/g)?.map((digits) => digits.replaceAll(',', '')) ?? [];
  const frame = () => new Promise(requestAnimationFrame);

  async function settle() {
    for (let calm = 0; calm < 3; calm = document.body.ariaBusy === 'true' ? 0 : calm + 1) await frame();
  }

  async function navigate(move) {
    const moved = new Promise((resolve) => addEventListener('popstate', resolve, { once: true }));
    move();
    await moved;
    await settle();
  }

  /** A fresh visit, with no place kept. */
  async function open(hash) {
    history.replaceState(null, '', '#nowhere');
    await navigate(() => location.replace(hash));
  }

  /** The number of things that a link says it leads to, if it says so. */
  function countShownBy(link) {
    if (link.matches('.time a')) return undefined;
    const text =
      (link.matches('.bar a') && link.title) ||
      link.querySelector('.count, strong')?.textContent ||
      (link.closest('.files') && link.closest('tr').lastChild.textContent) ||
      (link.matches('.tile a, .roll-up, .aside a, .empty a') && link.textContent) ||
      '';
    return numbersIn(text)[0];
  }

  /** All that is needed to judge a link's destination, read before the click. */
  function promiseOf(link) {
    const row = link.closest('tr');
    const sums = link.matches('.generics a.function') && row;
    const measure = all('.generics th').findIndex((title) => title.ariaSort);
    return {
      count: countShownBy(link),
      sum:
        (sums && numbersIn(row.cells[measure].textContent)[0]) ||
        (link.matches('.time a') && numbersIn(link.title || link.textContent)[0]),
      label: link.matches('.assembly a') && /\.L(\w+)$/.exec(link.textContent)?.[1],
      figures: link.matches('.badge-link, .notice') ? numbersIn(link.textContent) : [],
      headline: (
        row?.querySelector('.headline') ?? link.closest('.finding, .detail')?.querySelector('h2:not(.region *), h3 a')
      )?.textContent,
      isToRemark:
        /^Raw remarks/.test(link.textContent) || Boolean(link.matches('table[aria-label$=emarks] :has(> .place)')),
    };
  }

  function isInView(element, within = '.cm-scroller') {
    const { top } = element.getBoundingClientRect();
    const scroller = one(within).getBoundingClientRect();
    return top >= scroller.top - 1 && top < scroller.bottom;
  }

  function sourceFault(params, { headline, isToRemark }) {
    const marked = one('.current-line');
    if (!params.has('line')) return one('.cm-line') ? null : 'no source';
    if (!marked || !isInView(marked)) return 'its line is not in view';
    const { top } = marked.getBoundingClientRect();
    const number = all('.cm-lineNumbers > *').find(
      (each) => Math.abs(each.getBoundingClientRect().top - top) < 5 && each.textContent && each.offsetHeight,
    );
    if (number?.textContent !== params.get('line')) return `it marks line ${number?.textContent}`;
    const note = one('.current-line + .notes .note');
    if (isToRemark && !note) return 'its line has no remark';
    if (!params.has('finding')) return null;
    if (!note || note.querySelector('[aria-expanded=false]')) return 'its finding is not unfolded';
    const shown = note.querySelector('.headline').textContent;
    return !headline || headline.endsWith(shown) ? null : `it unfolds "${shown}" for "${headline}"`;
  }

  function assemblyFault(params, { label }) {
    const rows = all(params.has('row') ? '.assembly [aria-selected=true]' : '.assembly tbody tr');
    if (label)
      return rows[0]?.textContent.includes(label) && isInView(rows[0], '.assembly .table')
        ? null
        : `${label} is not in view`;
    const wanted = params.has('finding') ? rows.filter((row) => row.matches('.linked')) : rows;
    return wanted.some((row) => isInView(row, '.assembly .table')) ? null : 'its instructions are not in view';
  }

  function faultAt(hash, promise) {
    const [view, query] = hash.split('?');
    const params = new URLSearchParams(query);
    const reached = numbersIn(textOf('.status output'));
    const missing = promise.figures.filter(
      (figure) =>
        !numbersIn(
          all('main :is(td, p, output, h2)')
            .map((each) => each.textContent)
            .join(' '),
        ).includes(figure),
    );
    if (one('[role=alert]')?.textContent.includes('Cannot')) return textOf('[role=alert]');
    if (view !== '#overview' && one('main .empty') && promise.count !== '0') return textOf('main .empty');
    if (promise.count && promise.count !== reached[0]) return `${promise.count} shown, ${reached[0]} reached`;
    if (promise.sum && !reached.includes(promise.sum)) return `a sum of ${promise.sum} shown, ${reached} reached`;
    if (missing.length > 0) return `it does not show ${missing}`;
    if (view === '#source')
      return sourceFault(params, promise) ?? (params.has('asm') ? assemblyFault(params, promise) : null);
    if (params.has('spot') && !one('.detail h2')) return 'no spot is selected';
    const isToDetails = view === '#findings' && params.has('row') && promise.headline;
    return isToDetails && textOf('.detail h2') !== promise.headline ? `it opens "${textOf('.detail h2')}"` : null;
  }

  /** What the reader sees: the view, its count, and where a link is on the screen. */
  const sight = (link) => [textOf('nav [aria-current]'), textOf('.status output'), link?.getBoundingClientRect().top];

  /** Brings the page's parts that draw only what is in view through all their content, a window at a time. */
  async function* windows() {
    yield null;
    for (const selector of ['.cm-scroller', 'main .table:not(.files *)']) {
      for (let top = 0; one(selector) && top + one(selector).clientHeight < one(selector).scrollHeight; ) {
        top += one(selector).clientHeight;
        one(selector).scrollTop = top;
        await settle();
        yield null;
      }
    }
  }

  const followed = new Set();
  const keyOf = (link) => `${link.getAttribute('href')} ${countShownBy(link)}`;

  async function follow(link) {
    const [key, hash, from] = [keyOf(link), link.getAttribute('href'), location.hash];
    const label = `${from}: "${link.textContent || link.title}" to ${hash}`;
    const twins = () => all('a[href]').filter((other) => keyOf(other) === key && other.className === link.className);
    followed.add(key);
    const [promise, before] = [promiseOf(link), sight(link)];
    const entry = history.state;
    link.click();
    await settle();
    const faults = [faultAt(hash, promise)];
    if (hash !== from && history.state !== entry) {
      await navigate(() => history.back());
      const [view, count] = sight();
      if (view !== before[0] || count !== before[1]) faults.push(`Back gives ${view}, ${count}`);
      // A click in a row also opens its details, which can move the rows.
      else if (location.hash === from && !twins().some((twin) => Math.abs(sight(twin)[2] - before[2]) < 5))
        faults.push('Back loses the place');
    }
    if (location.hash !== from) {
      history.replaceState(history.state, '', from);
      dispatchEvent(new PopStateEvent('popstate'));
      await settle();
    }
    return faults.flatMap((fault) => (fault ? `${label}: ${fault}` : []));
  }

  /** Follows each link at `hash` that `selector` matches and that has not been followed yet. */
  async function walk(hash, selector = 'main a[href]', limit = Infinity) {
    await open(hash);
    const faults = [];
    const last = followed.size + limit;
    const next = () => followed.size < last && all(selector).find((link) => !followed.has(keyOf(link)));
    for await (const _ of windows()) for (let link = next(); link; link = next()) faults.push(...(await follow(link)));
    return { faults, followed: followed.size };
  }

  return { open, settle, walk };
})();
