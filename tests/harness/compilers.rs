//! Source files under compilers and runtimes that differ from machine to machine.

use crate::support::{Folder, Said, is_installed};

/// Runs `source`, which must print `ż`, with the folder `bin` first on the path.
fn run(folder: &Folder, source: &str, options: &str) -> Said {
    folder.write("t/1.in", "1 2");
    folder.write("t/1.out", "ż");
    let run = format!("run --input t --external it={source} --rounds 1 --time-limit 60s --out out");
    folder.shell(&format!("LC_ALL=C PATH=$PWD/bin:$PATH \"$G\" {run} {options}"))
}

/// Puts a script before `tool`, which runs the line `first` and then the tool itself.
fn wrap(folder: &Folder, tool: &str, first: &str) {
    folder.shell("mkdir bin").exits(0);
    let script = format!("#!/bin/sh\n{first}\nPATH=${{PATH#*:}} exec {tool} \"$@\"");
    folder.write_program(&format!("bin/{tool}"), &script);
}

#[test]
fn a_compiler_without_cpp23_builds_cpp20() {
    if is_installed("g++") {
        let folder = Folder::new();
        wrap(&folder, "g++", "case $1 in *++23) echo \"unrecognized option $1\" >&2; exit 1; esac");
        folder.write("a.cpp", "#include <cstdio>\nconstinit int a; int main() { puts(\"ż\"); }");
        run(&folder, "a.cpp", "").exits(0);
    }
}

#[test]
fn java_is_told_to_print_utf8_whatever_the_locale() {
    if is_installed("javac") {
        let folder = Folder::new();
        let code = "class A { public static void main(String[] words) {
            if (System.getProperty(\"stdout.encoding\").equals(\"UTF-8\")) System.out.print('ż'); } }";
        folder.write("A.java", code);
        run(&folder, "A.java", "").exits(0);
    }
}

#[test]
fn memory_is_watched_after_the_first_thread_has_exited() {
    if is_installed("gcc") {
        let folder = Folder::new();
        // It leaves the file `late` unless a sample of its memory stops it first.
        let code = "#include <fcntl.h>\n#include <pthread.h>\n#include <string.h>\n#include <unistd.h>
            char block[128 << 20]; pthread_t first;
            void *hog(void *none) { pthread_join(first, 0); memset(block, 1, sizeof block);
                sleep(30); creat(\"late\", 0600); }
            int main() { pthread_t t; first = pthread_self(); pthread_create(&t, 0, hog, 0); pthread_exit(0); }";
        folder.write("a.c", code);
        run(&folder, "a.c", "--memory-limit 64MiB").exits(1);
        assert_eq!(folder.rows()[0]["outcome"], "memory");
        assert!(!folder.path("late").exists());
    }
}
