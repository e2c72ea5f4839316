//! Each kind of wrong answer is caught, by `check` and by `run`.

use rand::{RngExt, SeedableRng};

use crate::support::{BOARD, Folder, columns};

const WORD: &str = "ABCADBECDE\n";

fn judged(puzzle: &str, input: &str, answer: &str, verdict: &str) {
    let folder = Folder::new();
    folder.write("x.in", input);
    folder.write("x.out", answer);
    let exit = i32::from(verdict != "confirmed");
    folder.run(&format!("check {puzzle} x.in x.out")).exits(exit).says(verdict);
    folder
        .run("run --input x.in --external 'it=cat x.out' --rounds 1 --time-limit 60s --out out")
        .exits(exit);
    let row = &folder.rows()[0];
    assert_eq!((&*row["verdict"], row["wall_ns"].is_empty()), (verdict, exit == 1), "{answer:?}");
    if exit == 1 {
        let saved = format!("out/failures/{puzzle}/x/it");
        assert_eq!(
            [
                folder.read(&format!("{saved}/input.in")),
                folder.read(&format!("{saved}/answer.out"))
            ],
            [input, answer]
        );
        folder.run(&format!("check {puzzle} x.in {saved}/reference.out")).exits(0);
    }
}

#[test]
fn any_optimal_walk_is_right() {
    for answer in ["4\n2 2\nDPPG\n", "4 2 1 DPPG", "\r\n4\r\n2 3\r\nDPPG\r\n\r\n"] {
        judged("bomberman", BOARD, answer, "confirmed");
    }
    judged("bomberman", "2\nPX\nXK\n", "NIE\n", "confirmed");
}

#[test]
fn a_walk_that_breaks_a_rule_is_invalid() {
    let through_rock = "2\n2 2\nPP\n";
    let through_standing_brick = "4\n1 1\nDPPG\n";
    let (bomb_on_rock, bomb_off_board) = ("4\n1 2\nDPPG\n", "4\n0 2\nDPPG\n");
    let (short_of_goal, miscounted, off_board) =
        ("3\n2 2\nDPP\n", "3\n2 2\nDPPG\n", "4\n2 2\nGPPD\n");
    let malformed = ["4\n2 2\nDRRU\n", "4\n", "4\n2 2\nDPPG\nmore\n", "NIE 4\n"];
    let broken = [
        through_rock,
        through_standing_brick,
        bomb_on_rock,
        bomb_off_board,
        short_of_goal,
        miscounted,
        off_board,
    ];
    for answer in broken.into_iter().chain(malformed) {
        judged("bomberman", BOARD, answer, "invalid");
    }
}

#[test]
fn a_longer_walk_or_a_false_nie_is_suboptimal() {
    for answer in ["6\n2 2\nDGDPPG\n", "NIE\n"] {
        judged("bomberman", BOARD, answer, "suboptimal");
    }
}

#[test]
fn layouts_are_replayed_and_counted() {
    judged("boggle", "ABA\n", "A\n B\n", "confirmed");
    judged("boggle", WORD, "ABCADBECDE\n", "suboptimal");
    judged("boggle", "ABA\n", "AB C\n", "suboptimal");
    judged("boggle", "AAB\n", "AB\n", "invalid");
    judged("boggle", "AB\n", "A B\n", "invalid");
    judged("boggle", "Ab\n", "AB\n", "invalid");
}

#[test]
fn two_solvers_with_one_mistake_do_not_confirm_each_other() {
    let folder = Folder::new();
    folder.run("run --input board.in --external 'a=echo NIE' --external 'b=echo NIE' --rounds 1 --time-limit 60s --out out").exits(1);
    assert_eq!(columns(&folder.rows(), "verdict"), ["suboptimal"; 2]);
}

#[test]
fn a_later_better_answer_takes_back_a_stored_time() {
    // A long walk on a large board of few letters: no reference comes near that board.
    let mut rng = rand::rngs::Xoshiro256PlusPlus::seed_from_u64(1);
    let board: Vec<String> =
        (0..30).map(|_| (0..30).map(|_| rng.random_range('a'..='z')).collect()).collect();
    let (mut word, mut here) = (String::new(), [15usize, 15]);
    while word.len() < 10_000 {
        let next = here.map(|at| (at + rng.random_range(0..3usize)).clamp(1, 30) - 1);
        if next != here {
            here = next;
            word.push(board[here[0]].as_bytes()[here[1]].into());
        }
    }
    let folder = Folder::new();
    folder.write("board.in", word);
    folder.write("layout", board.join("\n") + "\n");
    folder
        .run_script(
            "cat layout; [ -e seen ] || echo spare; touch seen",
            "--rounds 2 --time-limit 1s",
        )
        .exits(1);
    assert_eq!(
        columns(&folder.rows(), "objective verdict iterations"),
        ["905 suboptimal ", "900 unconfirmed 1"]
    );
    assert_eq!(folder.read("out/failures/boggle/board/it/reference.out"), folder.read("layout"));
}
