//! Keeps a user's text as text, on a terminal and in HTML and Markdown.

/// One line, in which whatever would move a cursor, turn the text around or break XML is spelt out.
pub(super) fn line(text: &str) -> String {
    let hidden = |c: char| {
        c.is_control() || matches!(c, '\u{2028}'..='\u{202e}' | '\u{2066}'..='\u{2069}' | '\u{fffe}' | '\u{ffff}')
    };
    let mut shown = String::with_capacity(text.len());
    text.chars().for_each(|c| if hidden(c) { shown.extend(c.escape_default()) } else { shown.push(c) });
    shown
}

/// As [`line`], but line ends stay.
pub(super) fn lines(text: &str) -> String {
    text.lines().map(line).collect::<Vec<_>>().join("\n")
}

/// For an element's content or a quoted attribute.
pub(super) fn html(text: &str) -> String {
    references(&line(text), |c| "&<>\"'".contains(c))
}

/// As code, where GitHub makes no links, mentions or emoji. It is safe in a table's cell.
pub(super) fn markdown(text: &str) -> String {
    let text = line(text);
    if text.trim().is_empty() || text.contains(['`', '|', '<', '\\']) {
        format!("<code>{}</code>", references(&text, |c| c.is_ascii_punctuation() && !"/-=,".contains(c)))
    } else {
        format!("`{text}`")
    }
}

fn references(text: &str, special: impl Fn(char) -> bool) -> String {
    let mut escaped = String::with_capacity(text.len());
    for c in text.chars() {
        match c {
            '<' => escaped += "&lt;",
            '>' => escaped += "&gt;",
            '&' => escaped += "&amp;",
            c if special(c) => escaped += &format!("&#{};", u32::from(c)),
            c => escaped.push(c),
        }
    }
    escaped
}
