//! Generated inputs are the same bytes everywhere.

use std::fs;

use sha2::{Digest, Sha256};

use crate::support::{Folder, columns};

/// `scripts/check-datasets.sh` does the same for the larger suites.
#[test]
fn the_default_dataset_has_its_pinned_hashes_whatever_the_jobs() {
    let folder = Folder::new();
    for jobs in [1, 3] {
        folder.run(&format!("generate --jobs {jobs}")).exits(0);
        assert_eq!(
            folder.read("datasets/quick/manifest.csv"),
            include_str!("../../datasets/quick/manifest.csv")
        );
    }
    for row in folder.csv("datasets/quick/manifest.csv") {
        let hash =
            Sha256::digest(fs::read(folder.path("datasets/quick").join(&row["file"])).unwrap());
        assert_eq!(
            String::from_iter(hash.iter().map(|byte| format!("{byte:02x}"))),
            row["input_sha256"]
        );
    }
}

#[test]
fn another_seed_gives_other_inputs() {
    let folder = Folder::new();
    let hash = |seed: u64| {
        folder.run(&format!("generate --filter maze-n30- --seed {seed} --out d")).exits(0);
        columns(&folder.csv("d/manifest.csv"), "input_sha256")
    };
    assert_ne!(hash(1), hash(u64::MAX));
}

#[test]
fn the_default_suite_has_every_family_that_list_names() {
    let listed = Folder::new().run("list").exits(0).says("nightly").stdout;
    let manifest = include_str!("../../datasets/quick/manifest.csv");
    let (mut puzzle, mut families) = ("", 0);
    for line in listed.lines() {
        if line.starts_with(char::is_alphabetic) {
            puzzle = line.split(':').next().unwrap();
        } else if line.contains("(from size") {
            let family = line.split_whitespace().next().unwrap();
            assert!(manifest.contains(&format!("\n{puzzle},{family}")), "{puzzle} {family}");
            families += 1;
        }
    }
    assert!(families > 30);
}

#[test]
fn files_of_format_1_still_open() {
    let (folder, fixtures) =
        (Folder::new(), concat!(env!("CARGO_MANIFEST_DIR"), "/tests/formats/1"));
    folder.run(&format!("generate '{fixtures}/recipe.toml' --out d")).exits(0);
    assert_eq!(folder.read("d/manifest.csv"), include_str!("../formats/1/manifest.csv"));
    folder.run(&format!("run '{fixtures}/task.toml' --out out")).exits(0);
    folder.run(&format!("compare '{fixtures}/run' '{fixtures}/run'")).exits(0);
    folder.run(&format!("report '{fixtures}/run' --out page")).exits(0);
    let timed =
        include_str!("../formats/1/run/timings.csv").matches(",finished,confirmed,").count();
    let exported = folder.run(&format!("export '{fixtures}/run' --format gobench")).exits(0).stdout;
    assert_eq!(exported.matches(" ns/op").count(), timed);
}
