use std::time::Duration;

use proptest::prelude::*;

use super::*;
use crate::puzzles::boggle::Boggle;
use crate::puzzles::bomberman::Bomberman;
use crate::task::{Registry, adapt};
use crate::text;

fn load_text(recipe: &str, options: &Options) -> anyhow::Result<Suite> {
    let registry = Registry(vec![adapt::<Bomberman>(Vec::new()), adapt::<Boggle>(Vec::new())]);
    load(&registry, &Plan::of_recipe("test.toml".as_ref(), recipe)?, options)
}

#[test]
fn every_embedded_suite_loads_and_nightly_has_500_cases() {
    for (name, recipe) in EMBEDDED {
        let cases = load_text(recipe, &Options::default()).unwrap().cases;
        assert!(cases.iter().all(|case| !case.name.contains('~')), "{name} repeats a case");
        for puzzle in ["bomberman", "boggle"] {
            assert!(
                cases.iter().any(|case| case.puzzle() == puzzle && case.size >= 1000),
                "{name}"
            );
        }
        assert!(name != "nightly" || cases.len() >= 500);
    }
}

#[test]
fn every_setting_that_alters_a_verdict_changes_the_hash() {
    let hash = |task: &str, solver: &str, cases: &str| {
        let recipe = format!(
            "time-limit = '2s'\nmemory-limit = '512MiB'
            [task]\nname = 't'\ngenerator = 'echo'\nreference = 'cat'\n{task}
            [[solvers]]\nname = 'it'\ncommand = 'cat'\n{solver}
            [[cases]]\nname = 'few'\nsizes = [2]\ntexts = ['1']\n{cases}"
        );
        load_text(&recipe, &Options::default()).unwrap().sha256
    };
    let of_task = [
        "",
        "checker = 'true'",
        "checker = 'true'\nchecker-style = 'sinol'",
        "checker = 'true'\nchecker-style = 'kattis'",
        "build = 'make'",
        "compare = 'lines'",
        "compare = 'bytes'",
        "tolerance = 0.1",
        "tolerance = 0.2",
        "ignore-case = true",
        "validator = 'true'",
        "ignore = 'a'",
    ];
    let of_solver = [
        "env = { A = 1 }",
        "env = { A = 2 }",
        "warmup = 1",
        "scope = 'solve'",
        "prepare = 'true'",
        "output = 'a'",
        "exit-codes = [1]",
    ];
    let mut hashes = vec![hash("", "", "generator = 'seq'")];
    hashes.extend(of_task.map(|keys| hash(keys, "", "")));
    hashes.extend(of_solver.map(|keys| hash("", keys, "")));
    assert_eq!(std::collections::HashSet::<&String>::from_iter(&hashes).len(), hashes.len());
}

#[test]
fn the_nearest_limit_wins() {
    let recipe = "time-limit = '1s'\n[[solvers]]\nname = 'naive'\ntime-limit = '3s'
        [[cases]]\npuzzle = 'boggle'\ntexts = ['A']\nsolvers = ['naive', 'dp']
        [[cases]]\npuzzle = 'boggle'\ntexts = ['B']\nsolvers = ['naive', 'dp']\ntime-limit = '2s'";
    let seconds = |time_limit| {
        let suite = load_text(
            recipe,
            &Options {
                solvers: SolverOptions { time_limit, ..Default::default() },
                ..Options::default()
            },
        )
        .unwrap();
        Vec::from_iter(suite.solvers().map(|solver| solver.limits.time.as_secs()))
    };
    assert_eq!(seconds(None), [3, 1, 3, 2]);
    assert_eq!(seconds(Some(Duration::from_secs(4))), [4; 4]);
}

#[test]
fn only_puzzles_get_a_contests_limits_by_default() {
    let limits = |recipe| {
        let limits =
            load_text(recipe, &Options::default()).unwrap().solvers().next().unwrap().limits;
        (limits.time.as_secs(), limits.memory >> 20)
    };
    assert_eq!(limits("solvers = [{ name = 'it', command = 'true' }]"), (600, 2048));
    assert_eq!(limits("cases = [{ puzzle = 'boggle', texts = ['A'] }]"), (2, 512));
}

proptest! {
    #![proptest_config(crate::testing::seeded(512))]

    #[test]
    fn damaged_recipes_never_panic(damage in prop::collection::vec((any::<prop::sample::Index>(), any::<u8>()), 1..4)) {
        let mut bytes = include_bytes!("../../tests/formats/1/recipe.toml").to_vec();
        damage.iter().for_each(|(at, byte)| *at.get_mut(&mut bytes) = byte & 0x7F);
        if let Ok(Err(error)) = text::read_all(&bytes[..], 1 << 20).map(|recipe| load_text(&recipe, &Options::default())) {
            prop_assert!(error.to_string().starts_with("test.toml: "), "{error}");
        }
    }

    #[test]
    fn arbitrary_text_is_refused_as_a_recipe(bytes in any::<Vec<u8>>()) {
        prop_assert!(load_text(&String::from_utf8_lossy(&bytes), &Options::default()).is_err());
    }

    #[test]
    fn a_written_recipe_reads_back(word in "[!-~]{1,40}", seed in 0..i64::MAX as u64, size in 3..10_000usize, millis in 1..1u64 << 30) {
        let (text, limit) = (toml::Value::from(word.as_str()), Duration::from_millis(millis));
        let recipe = format!(
            "seed = {seed}\ntime-limit = '{}'\n[[cases]]\npuzzle = 'boggle'\nfamily = 'random'\nsizes = {size}\ntexts = [{text}]",
            humantime::format_duration(limit)
        );
        let suite = load_text(&recipe, &Options::default()).unwrap();
        prop_assert_eq!((suite.limits.time, suite.cases[0].seed(), suite.cases[0].size), (limit, Some(seed), size));
        prop_assert!(matches!(&suite.cases[1].source, Source::Text(read) if read.trim_ascii() == word.as_bytes()), "{word}");
    }

    #[test]
    fn a_written_command_reads_back(words in prop::collection::vec("[^\0]*", 1..4)) {
        let line = shlex::try_join(words.iter().map(String::as_str)).unwrap();
        let (_, command) = options::parse_external(&format!("name=./program {line}")).unwrap();
        let limits = Limits { time: Duration::ZERO, memory: 0, output: 0 };
        prop_assert_eq!(&command.request(limits).words[1..], &Vec::from_iter(words.iter().map(std::ffi::OsString::from))[..]);
    }

    #[test]
    fn shards_partition_a_suite_evenly(seeds in 1..20u32, count in 1..9usize) {
        let recipe = format!("[[cases]]\npuzzle = 'bomberman'\nfamily = 'maze'\nsizes = [5, 50, 500]\nseeds = {seeds}");
        let mut names = Vec::new();
        for index in 0..count {
            let cases = load_text(&recipe, &Options { cases: CaseOptions { shard: Some(Shard { index, count }), ..Default::default() }, ..Options::default() }).unwrap().cases;
            prop_assert!((cases.len() as f64 - 3.0 * f64::from(seeds) / count as f64).abs() < 1.0);
            let large = cases.iter().filter(|case| case.size == 500).count();
            prop_assert!((large as f64 - f64::from(seeds) / count as f64).abs() < 1.0);
            names.extend(cases.into_iter().map(|case| case.name));
        }
        let total = names.len();
        names.sort();
        names.dedup();
        prop_assert_eq!((total, names.len()), (3 * seeds as usize, total));
    }
}
