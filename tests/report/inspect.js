// Lays out each of PAGES at each of WIDTHS, and leaves what it finds as JSON in the body.
function clashes(svg) {
  const frame = svg.getBoundingClientRect();
  const labels = [...svg.querySelectorAll("text")].map((text) => ({
    text: text.textContent,
    box: text.getBoundingClientRect(),
  })).filter((label) => label.text.trim());
  const found = [];
  labels.forEach(({ text, box }, index) => {
    if (box.left < frame.left - 1 || box.right > frame.right + 1 ||
        box.top < frame.top - 1 || box.bottom > frame.bottom + 1)
      found.push(`"${text}" leaves its figure`);
    for (const other of labels.slice(0, index))
      if (Math.min(box.right, other.box.right) - Math.max(box.left, other.box.left) > 2 &&
          Math.min(box.bottom, other.box.bottom) - Math.max(box.top, other.box.top) > 3)
        found.push(`"${text}" overlaps "${other.text}"`);
  });
  return found;
}

async function inspect(html, width) {
  const frame = document.createElement("iframe");
  frame.style = `width:${width}px;height:600px;border:0`;
  frame.srcdoc = html;
  await new Promise((loaded) => {
    frame.onload = loaded;
    document.body.append(frame);
  });
  const page = frame.contentDocument;
  const shown = [...page.querySelectorAll("svg")].filter((svg) => svg.getClientRects().length);
  return {
    overflow: page.documentElement.scrollWidth - page.documentElement.clientWidth,
    figures: page.querySelectorAll("figure").length,
    scales: shown.map((svg) => svg.getBoundingClientRect().width / svg.viewBox.baseVal.width),
    clashes: shown.flatMap(clashes),
    tags: [...new Set([...page.body.querySelectorAll("*")].map((element) => element.localName))],
    lead: page.querySelector("main > :first-child").localName,
    text: page.body.innerText,
    requests: frame.contentWindow.performance.getEntriesByType("resource").length,
  };
}

(async () => {
  const findings = {};
  for (const [name, html] of Object.entries(PAGES))
    for (const width of WIDTHS) findings[`${name} ${width}`] = await inspect(html, width);
  document.body.textContent = "FINDINGS" + JSON.stringify(findings) + "FINDINGS";
})();
