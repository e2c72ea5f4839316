//! The source is laid out as docs/architecture.md says.

use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::path::{Path, PathBuf};

const LEAVES: [&str; 5] = ["files", "objective", "progress", "text", "units"];

fn sources(path: PathBuf) -> Vec<PathBuf> {
    match fs::read_dir(&path) {
        Ok(entries) => entries.flat_map(|entry| sources(entry.unwrap().path())).collect(),
        Err(_) => {
            Vec::from_iter(path.extension().is_some_and(|ending| ending == "rs").then_some(path))
        }
    }
}

/// The first names after each `prefix` outside tests, also within braces.
fn imports(file: &Path, prefix: &str) -> Vec<String> {
    let text = fs::read_to_string(file).unwrap();
    let name = |path: &str| {
        path.trim()
            .chars()
            .take_while(|&letter| letter.is_ascii_lowercase() || letter == '_')
            .collect()
    };
    let names = |rest: &str| match rest.strip_prefix('{') {
        Some(list) => list.split('}').next().unwrap().split(',').map(name).collect(),
        None => vec![name(rest)],
    };
    text.split("#[cfg(test)]\nmod tests {")
        .next()
        .unwrap()
        .split(prefix)
        .skip(1)
        .flat_map(names)
        .collect()
}

#[test]
fn each_module_imports_exactly_what_the_page_lists() {
    let root = Path::new(env!("CARGO_MANIFEST_DIR"));
    let mut listed: BTreeMap<String, BTreeSet<String>> =
        LEAVES.map(|leaf| (leaf.into(), BTreeSet::new())).into();
    for row in
        include_str!("../docs/architecture.md").lines().filter(|line| line.starts_with("| `"))
    {
        let cells: Vec<&str> = row.split('|').collect();
        let names =
            |cell: &str| BTreeSet::from_iter(cell.split('`').skip(1).step_by(2).map(String::from));
        listed.insert(cells[1].trim().trim_matches('`').into(), names(cells[3]));
    }

    let mut found: BTreeMap<String, BTreeSet<String>> = BTreeMap::new();
    for file in sources(root.join("src")) {
        let inner = file.strip_prefix(root.join("src")).unwrap().with_extension("");
        let module = inner.iter().next().unwrap().to_str().unwrap();
        if ["lib", "main"].contains(&module)
            || inner.iter().any(|part| part == "tests" || part == "testing")
        {
            continue;
        }
        let is_other =
            |name: &String| !name.is_empty() && name != module && !LEAVES.contains(&name.as_str());
        found
            .entry(module.into())
            .or_default()
            .extend(imports(&file, "crate::").into_iter().filter(is_other));
    }
    assert_eq!(found, listed);
}

#[test]
fn no_files_of_one_folder_import_each_other_in_a_circle() {
    let mut uses: BTreeMap<PathBuf, Vec<PathBuf>> = BTreeMap::new();
    for file in sources(Path::new(env!("CARGO_MANIFEST_DIR")).join("src")) {
        // A folder's `mod.rs` stands for the folder, among the files beside that.
        let module = file.parent().filter(|_| file.ends_with("mod.rs")).unwrap_or(&file);
        let siblings =
            imports(&file, "super::").into_iter().map(|name| module.with_file_name(name + ".rs"));
        uses.insert(module.with_extension("rs"), siblings.collect());
    }
    // Take away the files that import nothing that is left. Only circles and their users remain.
    while let Some(leaf) =
        uses.keys().find(|file| !uses[*file].iter().any(|used| uses.contains_key(used))).cloned()
    {
        uses.remove(&leaf);
    }
    assert_eq!(Vec::from_iter(uses.keys()), Vec::<&PathBuf>::new());
}

#[test]
fn each_file_that_the_page_names_holds_what_the_page_says() {
    let page = include_str!("../docs/architecture.md");
    let quoted = Vec::from_iter(page.split('`').skip(1).step_by(2));
    let named = Vec::from_iter(quoted.windows(2).filter(|pair| pair[1].starts_with("src/")));
    assert!(named.len() > 9);
    for pair in named {
        let text =
            fs::read_to_string(Path::new(env!("CARGO_MANIFEST_DIR")).join(pair[1])).expect(pair[1]);
        assert!(pair[0].starts_with("src/") || text.contains(pair[0]), "{pair:?}");
    }
}
