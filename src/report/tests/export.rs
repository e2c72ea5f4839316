use super::*;
use crate::report::{ExportFormat, export};

#[test]
fn further_rounds_of_the_gate_enter_no_reported_time() {
    let further = (0..9).map(|round| Row { stage: 1, round, ..timed("c", "a", 70) });
    let rows = Vec::from_iter(further.chain([timed("c", "a", 2)]));
    assert!(line(&table(rows.clone()), "a").contains("2.00 ms"));
    let run = run(rows);
    for format in [ExportFormat::Bencher, ExportFormat::GithubAction, ExportFormat::Gobench] {
        let text = export(&run, Build::Current, format).unwrap();
        assert!(text.contains(" 2000000") && !text.contains("70000000"), "{text}");
    }
}
