//! Which files a build or a tool would make again.

use std::fs::File;
use std::io::Read;
use std::path::Path;

/// Folders that only tools make.
const TOOL_FOLDERS: &str = "node_modules __pycache__ .pytest_cache .mypy_cache .ruff_cache .tox .nox \
    .venv venv .eggs .hypothesis .ipynb_checkpoints htmlcov .nyc_output .next .nuxt .svelte-kit \
    .astro .angular .docusaurus .turbo .parcel-cache .vite .output .expo .cache .sass-cache \
    .gradle .dart_tool .stack-work dist-newstyle .zig-cache zig-cache zig-out .build _build \
    DerivedData CMakeFiles bower_components .pnpm-store storybook-static playwright-report \
    test-results .terraform .serverless autom4te.cache .direnv elm-stuff cdk.out .aws-sam .jekyll-cache \
    .bloop .metals .bsp .cpcache .shadow-cljs .elixir_ls .kotlin .cxx .swiftpm .pixi __pypackages__ \
    .pytype .pyre .benchmarks .nx .vinxi .nitro .contentlayer jspm_packages blob-report TestResults";
const TOOL_FOLDER_ENDINGS: &str = ".egg-info .dist-info .dSYM";

/// Folders that hold output where git ignores them, and may hold source where it does not.
const USUAL_OUTPUT: &str = "target dist coverage";
const POSSIBLE_OUTPUT: &str = "build builds out output obj bin lib libs es esm cjs pkg gen generated \
    vendor deps Pods site _site public release debug Debug Release tmp temp .tmp log logs cache \
    reports .wrangler .vercel .netlify .yarn .bundle env";

const OUTPUT_WORDS: &str =
    "build builds bazel dist cache out tmp generated coverage artifacts modules";

const DERIVED_FILES: &str = ".DS_Store Thumbs.db .coverage coverage.xml coverage.out lcov.info \
    .eslintcache nohup.out CMakeCache.txt compile_commands.json package-lock.json yarn.lock \
    pnpm-lock.yaml bun.lock bun.lockb Cargo.lock poetry.lock uv.lock Gemfile.lock composer.lock go.sum";
const DERIVED_ENDINGS: &str = ".pyc .pyo .o .obj .a .so .dylib .dll .exe .class .rlib .gcda .gcno \
    .profraw .prof .tsbuildinfo .js.map .css.map .whl .log .tmp .pid .swp .orig .rej .aux .fls \
    .fdb_latexmk .synctex.gz .beam .hi .elc .gch .pdb .lcov";

/// Endings of files that are made by a tool where git ignores them.
const IGNORED_OUTPUT_ENDINGS: &str = ".min.js .min.css .bundle.js .d.ts .map .d .out .test .jar .war \
    .pb.go _pb2.py _gen.go .g.dart .toc .bbl .blg .lof .lot .nav .snm .idx .lock .cache junit.xml";

/// How programs and libraries begin: ELF, Mach-O, `ar`, WebAssembly.
const COMPILED: [&[u8]; 5] =
    [b"\x7fELF", b"\xcf\xfa\xed\xfe", b"\xca\xfe\xba\xbe", b"!<ar", b"\0asm"];

/// How sure a folder's name makes us that it is output.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum OutputFolder {
    IfIgnored,
    Usually,
    Always,
}

pub fn output_folder(dir: &Path) -> Option<OutputFolder> {
    let name = dir.file_name()?.to_str()?;
    let has_output_word = || name.split(['-', '_', '.']).any(|word| is_listed(OUTPUT_WORDS, word));
    if is_listed(TOOL_FOLDERS, name) || has_ending(TOOL_FOLDER_ENDINGS, name) {
        Some(OutputFolder::Always)
    } else if is_listed(USUAL_OUTPUT, name) {
        Some(OutputFolder::Usually)
    } else {
        (is_listed(POSSIBLE_OUTPUT, name) || has_output_word()).then_some(OutputFolder::IfIgnored)
    }
}

/// Whether a folder's name alone says that it is output, so that a walk can pass it by.
pub fn is_build_output(dir: &Path) -> bool {
    output_folder(dir) >= Some(OutputFolder::Usually)
}

/// Whether a file is compiled, logged or locked rather than written, by its name or its first bytes.
pub fn is_derived_file(path: &Path) -> bool {
    let name = path.file_name().unwrap_or_default().to_string_lossy();
    let is_compiled = || {
        let mut head = [0; 4];
        path.is_file()
            && File::open(path).and_then(|mut file| file.read_exact(&mut head)).is_ok()
            && COMPILED.contains(&head.as_slice())
    };
    is_listed(DERIVED_FILES, &name) || has_ending(DERIVED_ENDINGS, &name) || is_compiled()
}

/// The same for a file that git ignores, which may also be compiled from the source beside it.
pub fn is_ignored_output(path: &Path) -> bool {
    let name = path.file_name().unwrap_or_default().to_string_lossy();
    let sources: &[&str] = match path.extension().and_then(|extension| extension.to_str()) {
        Some("js" | "mjs" | "cjs") => &["ts", "tsx", "mts", "coffee"],
        Some("css") => &["scss", "sass", "less"],
        Some("pdf" | "dvi" | "html") => &["tex", "md", "typ"],
        _ => &[],
    };
    has_ending(IGNORED_OUTPUT_ENDINGS, &name)
        || name.contains(".generated.")
        || sources.iter().any(|source| path.with_extension(source).exists())
}

fn is_listed(list: &str, name: &str) -> bool {
    list.split_ascii_whitespace().any(|word| word == name)
}

fn has_ending(endings: &str, name: &str) -> bool {
    endings.split_ascii_whitespace().any(|ending| name.ends_with(ending))
}

/// Whether a file's name says that it is a database, which no build makes again.
pub fn is_database(path: &Path) -> bool {
    has_ending(".db .sqlite .sqlite3 .duckdb", &path.to_string_lossy())
}
