//! What Kinora depends on is permissively licensed, and credited.

use std::process::Command;

use crate::{read, root};

const PERMISSIVE: [&str; 8] =
    ["MIT", "Apache-2.0", "BSD-2-Clause", "BSD-3-Clause", "Zlib", "IJG", "Unicode-3.0", "OFL-1.1"];

/// Whether an SPDX expression, of choices joined by `AND`, can be met with permissive licences.
fn is_permissive(expression: &str) -> bool {
    expression.replace('/', " OR ").split(" AND ").all(|choices| {
        choices.trim_matches(['(', ')']).split(" OR ").any(|one| PERMISSIVE.contains(&one.trim()))
    })
}

#[test]
#[ignore = "needs the registry, for the crates of other platforms"]
fn every_dependency_is_permissive_and_the_direct_ones_are_credited() {
    assert!(!is_permissive("GPL-3.0") && !is_permissive("MIT AND MPL-2.0") && !is_permissive(""));
    let arguments =
        "tree -p kinora --locked --all-features --target all -e no-dev --prefix depth -f |{p}|{l}|";
    let mut cargo = Command::new(env!("CARGO"));
    let output = cargo.args(arguments.split(' ')).current_dir(root()).output().unwrap();
    assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));

    let (tree, credits) = (String::from_utf8(output.stdout).unwrap(), read("docs/credits.md"));
    assert!(tree.contains("1|glam "));
    for line in tree.lines() {
        let [depth, package, licence, ..] = line.split('|').collect::<Vec<_>>()[..] else {
            panic!("{line}")
        };
        let name = package.split(' ').next().unwrap();
        // The one exception, which is optional and unmodified.
        let is_decoder = name.starts_with("symphonia") && licence == "MPL-2.0";
        assert!(is_permissive(licence) || is_decoder, "{package} is under {licence:?}");
        assert!(depth != "1" || credits.contains(&format!("`{name}`")), "{name} is not credited");
    }
}
