//! Draws a chart as SVG, with a logarithmic axis of values.

const STYLES: [(&str, &str); 3] = [("#0969da", "none"), ("#bc4c00", "6 3"), ("#57606a", "2 3")];

pub(crate) struct Chart<'a> {
    pub title: String,
    /// Along the bottom.
    pub names: Vec<String>,
    /// The value at the first mark. Each other is at ten times the one before.
    pub lowest: f64,
    pub marks: [&'a str; 6],
    /// Each has a value for every name.
    pub series: Vec<(&'a str, Vec<f64>)>,
}

impl Chart<'_> {
    pub(crate) fn svg(&self) -> String {
        let x = |at: usize| 70.0 + 520.0 * at as f64 / (self.names.len() - 1) as f64;
        let y = |value: f64| 290.0 - 50.0 * (value / self.lowest).log10();
        let text = |x: f64, y: f64, anchor: &str, text: &str| {
            let text = text.replace('&', "&amp;").replace('<', "&lt;");
            format!("<text x='{x:.0}' y='{y:.0}' text-anchor='{anchor}'>{text}</text>")
        };
        let mut parts = vec![
            "<svg xmlns='http://www.w3.org/2000/svg' viewBox='0 0 640 355' font-family='sans-serif' font-size='12'>"
                .to_owned(),
            "<rect width='640' height='355' fill='white'/>".to_owned(),
            text(320.0, 20.0, "middle", &self.title),
        ];
        for (power, mark) in (0..).zip(self.marks) {
            let y = y(self.lowest * 10f64.powi(power));
            parts.extend([format!("<path d='M70 {y:.0}H590' stroke='#ddd'/>"), text(62.0, y + 4.0, "end", mark)]);
        }
        parts.extend(self.names.iter().enumerate().map(|(at, name)| text(x(at), 310.0, "middle", name)));
        for (((name, values), (colour, dashes)), left) in self.series.iter().zip(STYLES).zip([70.0, 250.0, 430.0]) {
            let points: Vec<String> =
                values.iter().enumerate().map(|(at, &value)| format!("{:.0},{:.0}", x(at), y(value))).collect();
            let style = format!("fill='none' stroke='{colour}' stroke-width='2' stroke-dasharray='{dashes}'");
            parts.push(format!("<path d='M{}M{left} 336h30' {style}/>", points.join(" ")));
            parts.push(text(left + 36.0, 340.0, "start", name));
        }
        parts.join("\n") + "\n</svg>\n"
    }
}
