//! Files as people save them.

use crate::support::{BOARD, Folder, columns, sorted};

fn utf16(text: &str, bytes: fn(u16) -> [u8; 2]) -> Vec<u8> {
    format!("\u{FEFF}{}", text.replace('\n', "\r\n")).encode_utf16().flat_map(bytes).collect()
}

fn forms(clean: &str) -> Vec<Vec<u8>> {
    let plain = [
        clean.into(),
        clean.replace('\n', "\r\n"),
        clean.replace('\n', "\r"),
        format!("\u{FEFF}{clean}"),
        format!("  {}", clean.replace('\n', " \t\n  ")),
        format!("\n\n{}", clean.replace('\n', "\n\n")),
        clean.trim_end().into(),
    ];
    plain
        .map(Vec::from)
        .into_iter()
        .chain([utf16(clean, u16::to_le_bytes), utf16(clean, u16::to_be_bytes)])
        .collect()
}

#[test]
fn every_form_of_an_input_gives_the_clean_files_result() {
    let boards = [forms(BOARD), vec![BOARD.to_lowercase().into()]].concat();
    for (inputs, objective) in [(boards, "4"), (forms("MISSISSIPPI\n"), "6")] {
        let folder = Folder::new();
        inputs
            .iter()
            .enumerate()
            .for_each(|(at, bytes)| folder.write(&format!("in/{at}.txt"), bytes));
        folder.run("run --input in --solver naive --rounds 1 --time-limit 60s --out out").exits(0);
        let results = columns(&folder.rows(), "objective verdict input_sha256");
        assert!(results[0].starts_with(&format!("{objective} confirmed")));
        assert_eq!(results, vec![results[0].clone(); inputs.len()]);
    }
}

#[test]
fn every_form_of_a_recipe_gives_the_same_dataset() {
    let folder = Folder::new();
    let recipe = "seed = 7\n[[cases]]\npuzzle = 'bomberman'\nfamily = 'maze'\nsizes = [9, 12]\n";
    let manifest = |bytes: &Vec<u8>| {
        folder.write("r.toml", bytes);
        folder.run("generate r.toml --out d").exits(0);
        folder.csv("d/manifest.csv")
    };
    let manifests: Vec<_> = forms(recipe).iter().map(manifest).collect();
    assert_eq!(columns(&manifests[0], "case"), ["maze-n9-s7", "maze-n12-s7"]);
    assert!(manifests.iter().all(|manifest| *manifest == manifests[0]));
}

#[test]
fn a_folder_may_hold_answers_notes_and_equal_names() {
    let folder = Folder::new();
    ["in/a.in", "in/more/a.in", "other/a.in"].iter().for_each(|name| folder.write(name, BOARD));
    ["in/a.out", "in/README", "in/Readme.txt", "in/.hidden", "in/a.ans"]
        .iter()
        .for_each(|name| folder.write(name, "not a board"));
    folder
        .run("run --input in --input other --solver layered --rounds 1 --time-limit 60s --out out")
        .exits(0);
    assert_eq!(sorted(columns(&folder.rows(), "case")), ["in/a", "more/a", "other/a"]);
}

#[test]
fn a_malformed_input_is_named_with_its_line() {
    let folder = Folder::new();
    let long_word = "a".repeat(10_001);
    let malformed = [
        ("bomberman", "3\nPXK\n.?.\nXXX\n", "line 3"),
        ("bomberman", "3\nPXK\n.#\nXXX\n", "line 3"),
        ("bomberman", "2\nPK\nP.\n", "line 3"),
        ("bomberman", "10001\n", "line 1"),
        ("boggle", "one\ntwo\n", "line 2"),
        ("boggle", "żółw\n", "line 1"),
        ("boggle", &long_word, "line 1"),
    ];
    for (puzzle, text, line) in malformed {
        folder.write("bad.in", text);
        for verb in [
            "solve {} bad.in",
            "check {} bad.in board.in",
            "run --puzzle {} --input bad.in --out out",
        ] {
            folder.run(&verb.replace("{}", puzzle)).exits(2).says(&format!("bad.in: {line}"));
        }
    }
    folder.run("run --input bad.in --out out").exits(2).says("as bomberman").says("as boggle");
    folder.run("run --input missing.in --out out").exits(2).says("cannot open missing.in");
    assert!(!folder.path("out").exists());
}

#[test]
fn endless_streams_are_refused_in_bounded_memory() {
    let folder = Folder::new();
    for source in ["yes", "yes ''", "cat /dev/zero", "yes 3", "(echo 10000; yes ... | tr -d '\\n')"]
    {
        for verb in [
            "solve bomberman",
            "solve boggle",
            "run /dev/stdin",
            "run --puzzle boggle --input /dev/stdin",
        ] {
            folder
                .shell(&format!("ulimit -v 300000; {source} | \"$G\" {verb}"))
                .exits(2)
                .says("line ");
        }
    }
}

#[test]
fn an_input_may_come_down_a_pipe() {
    let folder = Folder::new();
    folder.shell("cat board.in | \"$G\" run --puzzle bomberman --input /dev/stdin --solver layered --time-limit 60s --out out").exits(0);
    assert_eq!(columns(&folder.rows(), "objective"), ["4"; 5]);
}

#[test]
fn a_recipe_in_utf16_needs_its_mark() {
    let folder = Folder::new();
    let recipe = "[[cases]]\npuzzle = 'boggle'\ntexts = ['AB']";
    for bytes in [u16::to_le_bytes, u16::to_be_bytes] {
        folder.write("r.toml", &utf16(recipe, bytes)[2..]);
        folder.run("generate r.toml --out d").exits(2).says("line 1: this is not UTF-8 text");
        folder.write("r.toml", utf16(recipe, bytes));
        folder.run("generate r.toml --out d").exits(0).says("Wrote 1 ");
    }
}
