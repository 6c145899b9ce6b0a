//! Links between pages.

use std::path::Path;

use crate::{Page, read};

/// As GitHub makes it from a heading.
fn anchor(heading: &str) -> String {
    let kept = heading.trim_start_matches('#').trim().chars().filter(|c| c.is_alphanumeric() || " -_".contains(*c));
    kept.collect::<String>().to_lowercase().replace(' ', "-")
}

fn resolves(page: &Page, link: &str) -> bool {
    let (file, wanted) = link.split_once('#').unwrap_or((link, ""));
    let path = if file.is_empty() { page.path.clone() } else { page.path.with_file_name(Path::new(file)) };
    let is_it = |line: &str| line.starts_with('#') && anchor(line) == wanted;
    path.exists() && (wanted.is_empty() || Page::read(path).prose.lines().any(is_it))
}

#[test]
fn every_link_resolves() {
    let mut broken = Vec::new();
    for page in Page::all() {
        let links = page.prose.split("](").skip(1).filter_map(|rest| rest.split(')').next());
        let dead = links.filter(|link| !link.contains("://") && !resolves(&page, link));
        broken.extend(dead.map(|link| format!("{}: {link}", page.name())));
    }
    assert_eq!(broken, [""; 0]);
}

#[test]
fn the_readme_leads_to_every_page() {
    let readme = read("README.md");
    for page in Page::all().iter().filter(|page| page.name() != "README.md") {
        assert!(readme.contains(&format!("](docs/{})", page.name())), "{}", page.name());
    }
}
