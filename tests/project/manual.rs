//! The README and the pages under `docs`. Their Rust code runs as documentation tests.

use std::path::PathBuf;

use crate::{files, read, root};

#[test]
fn every_page_is_listed_in_the_readme_and_compiled() {
    let (readme, compiled) = (read("README.md"), read("src/lib.rs"));
    for page in files("docs", "md") {
        let name = format!("docs/{}", page.file_name().unwrap().display());
        assert!(readme.contains(&format!("]({name})")), "the README does not list {name}");
        assert!(compiled.contains(&format!("\"../{name}\"")), "lib.rs does not include {name}");
    }
}

#[test]
fn the_readmes_example_is_hello() {
    let hello = read("examples/hello.rs");
    assert!(read("README.md").contains(&hello[hello.find("use kinora").unwrap()..]));
    assert!(hello.lines().count() < 25);
}

#[test]
fn links_lead_to_files_and_headings_that_exist() {
    let anchor = |heading: &str| {
        let words = heading.trim_start_matches('#').trim().to_lowercase().replace(' ', "-");
        words.replace(|c: char| !c.is_alphanumeric() && c != '-', "")
    };
    for page in files("docs", "md").into_iter().chain([PathBuf::from("README.md")]) {
        for link in read(&page).split("](").skip(1).map(|rest| rest.split(')').next().unwrap()) {
            let (file, heading) = link.split_once('#').unwrap_or((link, ""));
            let target = if file.is_empty() { page.clone() } else { page.with_file_name(file) };
            let has_heading = || {
                read(&target).lines().any(|line| line.starts_with('#') && anchor(line) == heading)
            };
            let exists = root().join(&target).exists() && (heading.is_empty() || has_heading());
            assert!(exists, "{} links to {link}", page.display());
        }
    }
}

#[test]
fn every_picture_is_shown_and_together_they_are_under_4_mb() {
    let manual: String = files("docs", "md").iter().map(read).chain([read("README.md")]).collect();
    let pictures = ["png", "jpg", "gif"].into_iter().flat_map(|ending| files("docs", ending));
    let mut bytes = 0;
    for picture in pictures {
        let name = picture.file_name().unwrap().display();
        assert!(manual.contains(&format!("pictures/{name})")), "no page shows {name}");
        bytes += root().join(&picture).metadata().unwrap().len();
    }
    assert!((1..4_000_000).contains(&bytes), "{bytes} bytes");
}
