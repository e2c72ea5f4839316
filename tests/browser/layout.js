// Evaluates to a list of what overlaps or is cut off on the page.
{
  const faults = [];
  const SLACK = 1;
  const folds = document.querySelectorAll("details");
  for (const fold of folds) fold.open = true;

  for (const element of document.querySelectorAll("html, .scroll, .card")) {
    if (element.scrollWidth > element.clientWidth + SLACK) {
      faults.push(`wider than its place: ${element.textContent.slice(0, 60)}`);
    }
  }

  for (const svg of document.querySelectorAll("svg")) {
    const frame = svg.getBoundingClientRect();
    if (frame.width === 0) continue;
    const title = svg.querySelector("title").textContent;
    const texts = Array.from(svg.querySelectorAll("text"), (text) => {
      const { left, right, top, bottom, height } = text.getBoundingClientRect();
      // A line's box is taller than its letters.
      const spare = height / 8;
      return { words: text.textContent, left, right, top: top + spare, bottom: bottom - spare };
    });
    texts.forEach((a, index) => {
      const inside = a.left >= frame.left && a.right <= frame.right;
      if (!inside || a.top < frame.top || a.bottom > frame.bottom) {
        faults.push(`${title}: "${a.words}" is cut off`);
      }
      for (const b of texts.slice(0, index)) {
        const across = Math.min(a.right, b.right) - Math.max(a.left, b.left);
        const down = Math.min(a.bottom, b.bottom) - Math.max(a.top, b.top);
        if (across > SLACK && down > SLACK) {
          faults.push(`${title}: "${a.words}" overlaps "${b.words}"`);
        }
      }
    });
  }
  for (const fold of folds) fold.open = false;
  faults;
}
