//! No verb replaces or deletes a file that gridbench did not write.

use crate::support::Folder;

const RUN: &str = "run --input board.in --solver layered --rounds 1 --time-limit 60s";
const MAZES: &str = "[[cases]]\npuzzle = 'bomberman'\nfamily = 'maze'\nsizes = [5, 9]";

#[test]
fn a_users_file_in_the_way_is_named_and_kept() {
    let folder = Folder::new();
    folder.write("mazes.toml", MAZES);
    folder.run("run mazes.toml --solver layered --rounds 1 --shard 0/1 --out run").exits(0);
    for (verb, name) in [
        (RUN, "summary.csv"),
        (RUN, "calibration.csv"),
        (RUN, "report"),
        (&format!("{RUN} --resume"), "amendments.csv"),
        ("merge run", "summary.csv"),
        ("report run", "index.html"),
        ("report run", "scaling-bomberman.svg"),
        ("generate mazes.toml", "manifest.csv"),
        ("generate mazes.toml", "bomberman/maze-n5-s1.in"),
    ] {
        let path = format!("mine/{name}");
        folder.write(&path, "precious");
        folder.run(&format!("{verb} --out mine")).exits(2).says(&format!("{path} is in the way"));
        assert_eq!(folder.read(&path), "precious");
        folder.shell("rm -r mine").exits(0);
    }
}

#[test]
fn a_plot_replaces_only_a_plot() {
    let folder = Folder::new();
    folder.run(&format!("{RUN} --out run")).exits(0);
    for file in ["plot.svg", "plot.png"] {
        folder.run(&format!("plot run --out {file}")).exits(0);
        folder.run(&format!("plot run --title again --out {file}")).exits(0);
        folder.write(file, "precious");
        folder.run(&format!("plot run --out {file}")).exits(2).says("is in the way");
        assert_eq!(folder.read(file), "precious");
    }
    assert!(!folder.path(".gridbench-files").exists());
}

#[test]
fn a_report_without_signatures_is_known_by_its_page() {
    let folder = Folder::new();
    folder.run(&format!("{RUN} --out run")).exits(0);
    let page = folder.read("run/report/index.html").replace(" class=\"made-by-gridbench\"", "");
    folder.write("old/index.html", page + "<a href=\"a.svg\">SVG</a>");
    folder.write("old/a.svg", "<svg/>");
    folder.write("old/mine.svg", "<svg/>");
    folder.run("report run --out old").exits(0);
    assert!(!folder.path("old/a.svg").exists() && folder.path("old/mine.svg").exists());
}

#[test]
fn generate_spares_an_input_that_it_only_read_and_one_that_was_edited() {
    let folder = Folder::new();
    folder.write("d/boggle/mine.in", "HANDMADE\n");
    folder.write("own.toml", "[[cases]]\npuzzle = 'boggle'\ninputs = 'd/boggle/mine.in'");
    folder.write("mazes.toml", MAZES);
    folder.run("generate own.toml --out d").exits(0);
    folder.run("generate mazes.toml --out d").exits(0);
    assert_eq!(folder.read("d/boggle/mine.in"), "HANDMADE\n");

    folder.write("d/bomberman/maze-n5-s1.in", "edited");
    folder.run("generate mazes.toml --out d").exits(2).says("maze-n5-s1.in is in the way");
    assert_eq!(folder.read("d/bomberman/maze-n5-s1.in"), "edited");
}

#[test]
fn a_manifest_alone_shows_which_inputs_were_generated() {
    let folder = Folder::new();
    folder.write("mazes.toml", MAZES);
    folder.run("generate mazes.toml --out d").exits(0);
    folder.shell("rm d/.gridbench-files").exits(0);
    folder.run("generate mazes.toml --seed 2 --out d").exits(0);
    assert_eq!(folder.shell("ls d/bomberman").stdout, "maze-n5-s2.in\nmaze-n9-s2.in\n");
}
