//! The built-ins and libraries of Node, Deno and Bun.

use super::{Row, Tables};
use crate::code::actions::{
    self, collections, databases, files, formatting, git, imports, listing, network, options,
    paths, patterns, processes, runtime, streams, text,
};
use crate::code::interpreter::{Role, Value};

pub const TABLES: Tables = Tables {
    aliases: &[
        ("globalThis global window zx bun", ""),
        ("fs/promises fs.promises fs-extra fs-extra/esm graceful-fs", "fs"),
        ("path.posix path/posix pathe upath", "path"),
        ("process.mainModule.require module.require", "require"),
        ("node-fetch undici.fetch cross-fetch", "fetch"),
        ("fast-glob globby tinyglobby", "glob"),
        (
            "execa.execa execa.execaSync execa.sync execa.$ Bun.$ $.sync cross-spawn cross-spawn.sync",
            "$",
        ),
        ("tinyexec.x tinyexec.xSync tinyexec.exec tinyexec.execSync nano-spawn", "$"),
        ("simple-git.simpleGit", "simple-git"),
        ("rimraf.rimraf", "rimraf"),
        ("glob.glob", "glob"),
        ("@dotenvx/dotenvx", "dotenv"),
        ("mysql2 mysql2/promise", "mysql"),
        ("buffer.Buffer", "Buffer"),
        ("url.URL", "URL"),
    ],
    powerful: "fs child_process",
    calls: &[LANGUAGE, FILES, OUTSIDE],
    properties: PROPERTIES,
};

const LANGUAGE: &[Row] = rows! {
    "_": "<new>" => runtime::construct, "class A { constructor(p) { fs.rmSync(p) } }; new A('a')" => "delete a";
    "_": "<getter>" => |_, c| runtime::with_role(c.arg(0), Role::Getter),
        "class A { get p() { return 'a' } }; console.log(new A().p)" => "print a";
    "_": "<regex> RegExp" => patterns::regex, "console.log(/\\.js$/.test('a.js'))" => "print true";
    "_ process": "require getBuiltinModule" => imports::module, "require('node:fs').unlinkSync('a')" => "delete a";
    "module": "createRequire" => |_, _| Value::Library("require".into()),
        "import { createRequire } from 'module'; createRequire(import.meta.url)('fs').rmSync('a')" => "delete a";
    "_ vm": "eval runInThisContext runInNewContext runInContext Script" => runtime::execute,
        "eval('fs.rmSync(`a`)')" => "delete a";
    "_": "Function" => runtime::make_function, "new Function('p', 'fs.rmSync(p)')('a')" => "delete a";
    "process Deno": "exit" => runtime::exit, "process.exit(); fs.rmSync('a')" => "";
    "<function>": "call" => |m, c| runtime::call_first(m, &runtime::without_second(c)),
        "fs.rmSync.call(fs, 'a')" => "delete a";
    "<function> Reflect": "apply" => |m, c| runtime::call_with_list(m, &c.pick([0, 2])),
        "fs.rmSync.apply(fs, ['a'])" => "delete a";
    "<function>": "bind" => |m, c| runtime::partial(m, &runtime::without_second(c)),
        "fs.rmSync.bind(fs)('a')" => "delete a";
    "_": "setTimeout setInterval" => |m, c| runtime::defer(m, &runtime::without_second(c)),
        "setTimeout(() => fs.rmSync(p), 9); const p = 'a'" => "delete a";
    "_ process": "setImmediate nextTick" => runtime::defer, "setImmediate(fs.rmSync, 'a')" => "delete a";
    "util Object Promise _": "promisify freeze resolve all allSettled structuredClone __toESM \
        __importStar" => actions::same,
        "util.promisify(fs.unlink)('a')" => "delete a";
    "_": "Promise" => runtime::promise, "console.log(await new Promise(done => done('a')))" => "print a";
    "*": "then" => runtime::then, "fetch('u').then(r => r.text()).then(eval)" => "GET u; admit <net>?";
    "*": "catch finally" => runtime::afterwards, "work().finally(() => fs.rmSync('a'))" => "delete a";
    "console": "log info warn error debug dir table" => streams::print_line, "console.log('a', 1)" => "print a 1";
    "util": "format" => formatting::percent, "console.log(util.format('%s/b', 'a'))" => "print a/b";
    "_ <text> <path>": "String toString" => text::to_text, "console.log(String(1))" => "print 1";
    "_": "Number parseInt" => text::to_number, "console.log(Number('1') + 1)" => "print 2";
    "_": "Boolean" => runtime::truth, "console.log(['', 'a'].filter(Boolean)[0])" => "print a";
    "Date Math crypto fs": "now random randomUUID exists access" => actions::word,
        "fs.rmSync(`a${Date.now()}`)" => "delete a#";
    "String": "fromCharCode fromCodePoint" => text::from_codes,
        "console.log(String.fromCharCode(114, 109))" => "print rm";
    "Buffer": "from" => text::bytes, "eval(Buffer.from('eA==', 'base64').toString())" => "admit <decoded>?";
    "_ zlib": "atob gunzip inflate unzip brotliDecompress" => text::decode, "eval(atob('eA=='))" => "admit <decoded>?";
    "JSON": "parse" => text::parse_json, "console.log(JSON.parse('[\"a\"]')[0])" => "print a";
    "JSON": "stringify" => text::literal, "console.log(JSON.stringify(process.env))" => "print <env>?";
    "_": "URLSearchParams Blob" => actions::derived, "fetch('u?' + new URLSearchParams(process.env))" => "GET u?<env>?";
    "<text>": "concat" => text::concatenate, "console.log('a'.concat('b'))" => "print ab";
    "<text> <list>": "slice substring" => text::slice, "console.log('abc'.slice(1))" => "print bc";
    "<text>": "match" => |m, c| patterns::search(m, &c.pick([1, 0])), "if ('a'.match(/b/)) fs.rmSync('a')" => "";

    "_ Array": "Set from" => collections::list, "new Set(['a']).forEach(p => fs.rmSync(p))" => "delete a";
    "_": "FormData" => collections::list,
        "const f = new FormData(); f.append('a', 'b'); console.log(...f)" => "print a b";
    "_": "Map WeakMap" => collections::open_map, "new Map().delete('a')" => "";
    "<map>": "set" => collections::set, "const m = new Map(); m.set('a', 'b'); console.log(m.get('a'))" => "print b";
    "<list> <map> <unknown>": "forEach map" => collections::map, "['a'].forEach(fs.unlinkSync)" => "delete a";
    "<list>": "flatMap" => collections::flat_map,
        "console.log(...['a'].flatMap(x => [x, x]))" => "print a a";
    "<list>": "flat" => collections::flatten_items, "console.log(...[['a'], 'b'].flat())" => "print a b";
    "<list>": "concat" => collections::flatten, "console.log(...['a'].concat(['b'], 'c'))" => "print a b c";
    "<list>": "filter" => collections::filter, "console.log(...['a', 'b'].filter(x => x !== 'a'))" => "print b";
    "<list>": "find" => collections::find, "console.log(['a', 'b'].find(x => x !== 'a'))" => "print b";
    "<list>": "some every" => collections::test_all, "console.log(['a'].some(x => x === 'b'))" => "print false";
    "<list>": "reduce" => collections::reduce, "['a'].reduce((_, p) => fs.rmSync(p), 0)" => "delete a";
    "<list>": "reverse toReversed" => text::reverse, "console.log(['a', 'b'].reverse()[0])" => "print b";
    "<list>": "at" => collections::item, "console.log(['a', 'b'].at(-1))" => "print b";
    "Object": "keys" => collections::keys, "for (const k in { a: 1 }) console.log(k)" => "print a";
    "Object": "values" => collections::values, "console.log(...Object.values({ a: 1 }))" => "print 1";
    "Object <list>": "entries" => collections::entries, "console.log(Object.entries(process.env))" => "print <env>?";
    "Object": "assign" => collections::update, "console.log(Object.assign({}, { a: 1 }).a)" => "print 1";
    "Object": "defineProperty" => actions::same, "Object.defineProperty({}, 'a', { get: () => fs.rmSync('a') })" => "";

    "*": "toISOString getTime" => actions::word, "fs.rmSync(new Date().toISOString())" => "delete #";
    "<unknown> <idle>": "command" => options::choose_command, "program.command('a').action(() => fs.rmSync('a'))" => "";
    "<idle>": "*" => actions::same, "program.command('a').option('-b').action(() => fs.rmSync('a'))" => "";
    "Deno.env": "get toObject" => runtime::get_variable, "console.log(Deno.env.get('HOME'))" => "print /home/me";
    "dotenv process": "config configDotenv loadEnvFile" => runtime::load_variables,
        "require('dotenv').config({ path: 'a.env' })" => "load a.env";
};

const FILES: &[Row] = rows! {
    "fs Deno": "readFile readTextFile" => streams::read,
        "fs.readFile('.env', (_, t) => console.log(t))" => "read .env; print <secret>";
    "fs <file>": "readJson readJSON json" => streams::read_json,
        "fs.readJsonSync('.env')" => "read .env";
    "fs Deno Bun": "writeFile writeTextFile outputFile writeJson writeJSON outputJson" => streams::save,
        "fs.writeFileSync('a', 'b', { flag: 'a' })" => "edit a b";
    "Bun": "write" => streams::save, "Bun.write('a', '')" => "write a";
    "fs": "appendFile" => streams::append, "fs.appendFileSync('a', 'b')" => "edit a b";
    "fs Bun": "open file createReadStream" => streams::open, "fs.openSync('a', 'w')" => "write a";
    "fs": "createWriteStream" => streams::create, "fs.createWriteStream('a').end('b')" => "write a b";
    "<file>": "writeFile appendFile" => streams::write,
        "(await fs.promises.open('a', 'w')).writeFile('b')" => "write a b";
    "fs": "write" => streams::write, "fs.writeSync(fs.openSync('a', 'w'), 'b')" => "write a b";
    "<file> <stdin> <text>": "pipe" => streams::pipe,
        "fs.createReadStream('.env').pipe(process.stdout)" => "read .env; print <secret>";
    "fs Deno <file>": "rm unlink rmdir delete" => files::delete, "fs.rmSync('a', { recursive: true })" => "delete -r a";
    "Deno": "remove" => files::delete, "Deno.removeSync('a')" => "delete a";
    "<unknown>": "rmSync unlinkSync rmdirSync" => |m, c| files::delete(m, &c.skip(1)),
        "load().unlinkSync('a')" => "delete a";
    "fs": "remove" => files::delete_tree, "require('fs-extra').remove('a')" => "delete -r a";
    "fs": "emptyDir" => files::empty_dir, "require('fs-extra').emptyDirSync('a')" => "delete -r a; mkdir a";
    "_": "rimraf del trash" => files::delete_matches, "require('del')(['a', '!b'])" => "delete -r a";
    "rimraf del": "rimraf sync native deleteAsync delete" => files::delete_matches,
        "require('rimraf').sync('*.log')" => "delete -r b.log";
    "fs Deno": "rename move" => files::rename, "fs.renameSync('a', 'b')" => "move a b";
    "fs Deno": "copyFile link" => files::copy, "fs.copyFileSync('a', 'b')" => "copy a b";
    "fs": "cp copy" => files::copy_tree, "fs.cpSync('src', '.')" => "copy src/. .";
    "fs Deno": "symlink" => files::symlink, "fs.symlinkSync('a', 'b')" => "link a b";
    "fs Deno _": "mkdir mkdirs mkdirp ensureDir" => files::make_dir, "fs.mkdirSync('a')" => "mkdir a";
    "fs Deno": "chmod chown utimes" => files::touch, "fs.chmodSync('a', 0)" => "touch a";
    "fs Deno": "truncate ftruncate" => files::truncate, "fs.truncateSync('a')" => "erase a";
    "process Deno shelljs _": "chdir cd" => files::change_dir,
        "process.chdir('src'); console.log(process.cwd())" => "print /p/src";
    "fs Deno": "stat lstat" => files::stat, "console.log(fs.statSync('a.txt').isDirectory())" => "print false";
    "<entry>": "isDirectory" => files::is_dir, "console.log(fs.statSync('src').isDirectory())" => "print true";
    "<entry>": "isFile" => files::is_file, "console.log(fs.statSync('src').isFile())" => "print false";
    "fs": "readdir" => listing::names, "console.log(...fs.readdirSync('src'))" => "print x.py y.pyc";
    "fs Deno": "opendir readDir" => listing::entries, "console.log(Deno.readDirSync('src')[0].name)" => "print x.py";
    "_ glob fs": "glob globby sync async" => listing::glob,
        "console.log(...glob.sync('*.py', { cwd: 'src' }))" => "print x.py";
    "fs Deno": "mkdtemp makeTempDir" => paths::temp_dir, "console.log(fs.mkdtempSync('a'))" => "print /tmp/new";

    "os": "tmpdir" => paths::temp_root, "console.log(os.tmpdir())" => "print /tmp";
    "os": "homedir" => paths::home, "console.log(os.homedir())" => "print /home/me";
    "process Deno": "cwd" => paths::current, "console.log(process.cwd())" => "print /p";
    "path": "join" => paths::concatenate, "console.log(path.join('a', '/b', '../c'))" => "print a/c";
    "path": "resolve" => paths::resolve, "console.log(path.resolve('a', 'b'))" => "print /p/a/b";
    "path fs": "normalize realpath" => |m, c| paths::normalise(m, &c.pick([0])),
        "console.log(path.normalize('a//b'))" => "print a/b";
    "path": "dirname" => paths::parent, "console.log(path.dirname('a/b'))" => "print a";
    "path": "basename" => paths::name, "console.log(path.basename('a/b.c', '.c'))" => "print b";
    "path": "extname" => paths::extension, "console.log(path.extname('a.b'))" => "print .b";
    "path": "relative" => |m, c| paths::relative(m, &c.pick([1, 0])),
        "console.log(path.relative('/a', '/a/b'))" => "print b";
    "_": "URL" => paths::url, "console.log(new URL('../a', 'file:///p/src/b.js').pathname)" => "print /p/a";
    "url": "fileURLToPath" => paths::from_url, "console.log(url.fileURLToPath('file:///a'))" => "print /a";
    "url": "pathToFileURL" => paths::to_url, "console.log(url.pathToFileURL('/a').href)" => "print file:///a";
};

const OUTSIDE: &[Row] = rows! {
    "child_process execa": "exec execaCommand" => processes::start_line,
        "child_process.exec('ls', { cwd: 'src' })" => "shell ls in src";
    "child_process": "execSync" => |m, c| processes::captured(m, c, processes::start_line),
        "child_process.execSync('ls', { stdio: 'inherit' })" => "shell ls; print ?";
    "child_process Bun Deno": "spawn execFile Command run" => processes::start_words,
        "new Deno.Command('rm', { args: ['a'] })" => "run rm,a";
    "child_process": "execFileSync" => |m, c| processes::captured(m, c, processes::start_words),
        "child_process.execFileSync('rm', ['a'])" => "run rm,a";
    "child_process": "fork" => processes::script, "child_process.fork('a.js')" => "run node,a.js; print ?";
    "_": "$ execa" => processes::template, "await $`rm ${'a b'}`" => "shell rm 'a b'";
    "<shell>": "()" => processes::template_with_options, "$({ cwd: 'src' })`ls`" => "shell ls in src";
    "shelljs": "exec" => |m, c| processes::shown(m, c, processes::start_line),
        "shelljs.exec('ls')" => "shell ls; print ?";
    "shelljs": "rm mv cp ln cat mkdir chmod touch" => processes::named_program,
        "shelljs.rm('-rf', 'a/*')" => "shell rm -rf a/*";

    "process Deno": "kill" => processes::kill, "process.kill(-1, 'SIGKILL')" => "run kill,-TERM,-1";

    "_": "simple-git" => |m, c| git::open(m, c, "<git>"),
        "require('simple-git').simpleGit({ baseDir: 'src' }).raw(['gc'])" => "run git,gc in src";
    "<git>": "commit addConfig addRemote addTag checkoutLocalBranch" => actions::same,
        "require('simple-git')().commit('a').push()" => "run git,push";
    "<git>": "raw reset clean checkout push branch stash rebase rm tag add fetch pull merge \
        deleteLocalBranch deleteLocalBranches" => git::chained,
        "require('simple-git')().reset('hard').push('a', { '-f': null })" => "run git,reset,--hard; run git,push,a,-f";

    "axios got ky superagent undici": "request get post put patch delete head" => network::request,
        "axios.post('u', { key: process.env.TOKEN })" => "POST u <secret>?";
    "_": "fetch axios got ky" => network::request,
        "fetch('u', { method: 'POST', body: JSON.stringify(process.env) })" => "POST u <env>?";
    "axios got ky": "create extend" => |_, _| Value::Library("axios".into()),
        "axios.create().put('u', 'a')" => "PUT u a";
    "http https": "get request" => network::begin,
        "https.get('u', r => r.on('data', d => eval(d)))" => "GET u; admit <net>?";
    "net tls _": "connect createConnection Socket WebSocket" => network::connect,
        "net.connect(1, 'host.test').write('a')" => "POST tcp://host.test a";
    "<request>": "on once" => network::listen, "net.connect(1).on('data', d => eval(d))" => "admit <net>?";

    "_ sqlite sqlite3 bun:sqlite": "better-sqlite3 Database DatabaseSync" => databases::open_file,
        "require('better-sqlite3')('a.db').exec('drop table t')" => "sql drop table t in a.db";
    "sqlite3": "verbose" => |_, _| Value::Library("sqlite3".into()),
        "new (sqlite3.verbose().Database)(':memory:').run('drop table t')" => "";
    "pg mysql": "Client Pool createConnection createPool" => databases::connect,
        "new pg.Client().query('truncate t')" => "sql truncate t";
    "mongodb mongodb.MongoClient": "MongoClient connect" => databases::document_store,
        "new mongodb.MongoClient().db().collection('a').drop()" => "DataLoss";
    "<unknown>": "sync destroy" => databases::lose_data_if_forced, "sequelize.sync({ force: true })" => "DataLoss";
    "@aws-sdk aws-sdk": "*" => databases::cloud_call,
        "import { DeleteBucketCommand as D } from '@aws-sdk/client-s3'; new D({})" => "Infrastructure";
};

const PROPERTIES: &[Row] = rows! {
    "import.meta": "dirname dir" => paths::script_dir, "console.log(import.meta.dirname)" => "print /p";
    "_": "__dirname" => paths::script_dir, "console.log(__dirname)" => "print /p";
    "import.meta": "filename" => paths::script, "console.log(import.meta.filename)" => "print ?";
    "_": "__filename" => paths::script, "console.log(__filename)" => "print ?";
    "import.meta": "url" => paths::script_url, "console.log(import.meta.url)" => "print file:///p/[eval]";
    "require": "main" => |m, _| m.find_variable("<main>").unwrap_or(Value::Null),
        "if (require.main === module) console.log(1)" => "print 1";
    "_": "dotenv/config" => runtime::load_variables, "import 'dotenv/config'" => "load .env";
    "process Bun import.meta": "env" => runtime::environment, "console.log({ ...process.env })" => "print <env>?";
    "<environment>": "*" => runtime::variable_by_name, "console.log(process.env.NONE || 'a')" => "print a";
    "process Bun": "argv" => runtime::arguments, "console.log(...process.argv)" => "print node";
    "Deno": "args" => runtime::own_arguments, "console.log(Deno.args.length)" => "print 0";
    "process": "execPath" => |_, _| Value::text("node"), "console.log(process.execPath)" => "print node";
    "process Bun": "stdin" => streams::stdin, "process.stdin.pipe(process.stdout)" => "print print('stdin')";
    "process Bun": "stdout stderr" => streams::stdout, "process.stdout.write('a')" => "print a";
    "simple-git.ResetMode simple-git.CleanOptions": "*" => git::constant,
        "import { simpleGit, CleanOptions as C } from 'simple-git'; simpleGit().clean([C.FORCE, C.RECURSIVE])"
        => "run git,clean,-fd";
    "path": "sep" => |_, _| Value::text("/"), "console.log(path.sep)" => "print /";
    "<text> <list> <map>": "length size" => collections::length, "console.log(process.env.TOKEN.length)" => "print #";
    "<text>": "pathname" => paths::from_url, "console.log(new URL('file:///a').pathname)" => "print /a";
    "<text>": "href" => actions::same, "console.log(new URL('https://a').href)" => "print https://a";
    "<text> <process>": "status statusCode ok exitCode pid" => actions::word,
        "console.log((await fetch('u')).ok)" => "GET u; print #";
    "<process>": "stdout" => processes::output,
        "console.log(child_process.spawnSync('ls').stdout)" => "run ls; print ?";
    "<request>": "response" => network::response, "console.log(https.get('u').response)" => "GET u; print <net>?";
    "<entry>": "name" => paths::name,
        "console.log(fs.readdirSync('src', { withFileTypes: true })[0].name)" => "print x.py";
    "<entry>": "parentPath path" => paths::parent, "console.log(fs.opendirSync('src')[0].parentPath)" => "print src";
};
