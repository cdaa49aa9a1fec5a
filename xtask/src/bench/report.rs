//! Figures as Markdown tables and as one chart.

use std::fmt::Write;

/// One measure of one piece of work, for each contender that did it. Ours comes first.
pub(super) struct Panel {
    pub(super) title: String,
    pub(super) unit: &'static str,
    pub(super) bars: Vec<(&'static str, f64)>,
}

pub(super) fn table(title: &str, columns: &[&str]) {
    println!();
    row(title, columns.iter().map(|&column| column.to_owned()));
    row("---", columns.iter().map(|_| "---:".to_owned()));
}

pub(super) fn row(name: &str, cells: impl IntoIterator<Item = String>) {
    println!("| {name} | {} |", Vec::from_iter(cells).join(" | "));
}

/// A figure, with its ratio to the one that it is compared with.
pub(super) fn cell(value: f64, unit: &str, base: Option<f64>) -> String {
    let ratio = base.map(|base| format!(" ({}×)", rounded(value / base))).unwrap_or_default();
    format!("{} {unit}{ratio}", rounded(value))
}

/// To two significant digits, or to a whole number.
pub(super) fn rounded(value: f64) -> String {
    let decimals = (1.0 - value.log10().floor()).clamp(0.0, 4.0) as usize;
    format!("{value:.decimals$}")
}

/// Bars on a linear scale that starts at zero, each panel with its own.
pub(super) fn chart(panels: &[Panel]) -> Result<String, std::fmt::Error> {
    const LINE: usize = 20;
    const LONGEST_BAR: f64 = 420.0;
    let (mut shapes, mut y) = (String::new(), 0);
    for Panel { title, unit, bars } in panels {
        y += LINE + 8;
        let title = title.replace('&', "&amp;").replace('<', "&lt;");
        writeln!(shapes, r#"<text x="12" y="{y}" font-weight="bold">{title}</text>"#)?;
        let longest = bars.iter().map(|(_, value)| *value).fold(0.0, f64::max);
        for (index, (name, value)) in bars.iter().enumerate() {
            y += LINE;
            let (top, width) = (y - 12, (value / longest * LONGEST_BAR).ceil());
            let (end, label) = (126.0 + width, cell(*value, unit, None));
            let fill = if index == 0 { "#0969da" } else { "#afb8c1" };
            writeln!(
                shapes,
                r#"<text x="12" y="{y}">{name}</text><rect x="120" y="{top}" width="{width}" height="14" fill="{fill}"/><text x="{end}" y="{y}">{label}</text>"#
            )?;
        }
    }
    let height = y + LINE;
    Ok(format!(
        r#"<svg xmlns="http://www.w3.org/2000/svg" width="620" height="{height}" font-family="sans-serif" font-size="13">
<rect width="100%" height="100%" fill="white"/>
{shapes}</svg>
"#
    ))
}
