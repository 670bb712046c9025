// Only the chosen view of each gallery is drawn, which keeps a report of 2,000 features quick.
const galleries = JSON.parse(document.getElementById("galleries").textContent);
const config = { responsive: true, displayModeBar: false, typesetMath: false };

function append(parent, tag, properties) {
  return parent.appendChild(Object.assign(document.createElement(tag), properties));
}

function draw(cards, charts) {
  cards.querySelectorAll(".plot").forEach((plot) => Plotly.purge(plot));
  cards.replaceChildren();
  cards.classList.toggle("roomy", charts.length !== 3);
  // Every card is in place before any is drawn, since their number sets their width.
  const plots = charts.map((chart) => {
    const card = append(cards, "div", { className: chart.wide ? "card wide" : "card" });
    append(card, "h3", { textContent: chart.title });
    append(card, "small", { textContent: chart.note });
    const plot = append(card, "div", { className: "plot" });
    plot.style.height = `${chart.height}px`;
    return plot;
  });
  charts.forEach((chart, at) => {
    const layout = { ...structuredClone(chart.layout), template };
    Plotly.newPlot(plots[at], structuredClone(chart.traces), layout, config);
  });
}

const axis = { automargin: true, gridcolor: "#edf0f3", zerolinecolor: "#aab3bf", title: { standoff: 8 } };
const template = {
  layout: {
    font: { family: getComputedStyle(document.body).fontFamily, size: 12, color: "#3c4856" },
    margin: { t: 12, r: 12, b: 12, l: 12 },
    legend: { orientation: "h", y: 1, yanchor: "bottom" },
    hoverlabel: { namelength: -1 },
    xaxis: axis,
    yaxis: axis,
  },
};

for (const element of document.querySelectorAll(".gallery")) {
  const { charts, views } = galleries[element.dataset.gallery];
  const picker = element.querySelector("select");
  const show = () => draw(element.querySelector(".cards"), views[picker?.selectedIndex ?? 0][1].map((at) => charts[at]));
  picker?.addEventListener("change", show);
  show();
}
