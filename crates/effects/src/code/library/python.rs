//! Python's built-ins and libraries.

use jackstay_syntax::tree::Name;

use super::{Row, Tables};
use crate::code::actions::{
    self, collections, databases, files, formatting, git, imports, listing, network, options,
    paths, patterns, processes, runtime, streams, text,
};
use crate::code::interpreter::Value;

pub const TABLES: Tables = Tables {
    aliases: &[
        ("builtins __builtins__", ""),
        ("posix shutil.os os.path.os aiofiles.os", "os"),
        ("posixpath", "os.path"),
        ("pathlib.PosixPath pathlib.PurePath pathlib.PurePosixPath anyio.Path", "pathlib.Path"),
    ],
    powerful: "os shutil subprocess",
    calls: &[LANGUAGE, FILES, PATHS, OUTSIDE],
    properties: PROPERTIES,
};

const LANGUAGE: &[Row] = rows! {
    "_": "<decorate>" => runtime::decorate, "@app.route('/')\ndef f(): os.remove('a')" => "";
    "_": "<enter>" => runtime::enter, "with tempfile.TemporaryDirectory() as d: print(d)" => "print /tmp/new";
    "_": "<slice>" => text::slice, "print('abc'[1:], 'abc'[::-1])" => "print bc cba";
    "_": "__import__" => imports::package, "__import__('os.path').remove('a')" => "delete a";
    "importlib": "import_module" => imports::module, "importlib.import_module('os').remove('a')" => "delete a";
    "_": "exec eval" => runtime::execute, "exec('import os; os.remove(\"a\")')" => "delete a";
    "_ textwrap": "compile dedent" => actions::same, "exec(compile('print(1)', 'f', 'exec'))" => "print 1";
    "io os contextlib": "StringIO BytesIO TextIOWrapper fspath fsencode fsdecode closing" => actions::same,
        "os.remove(os.fspath('a'))" => "delete a";
    "sqlalchemy sqlalchemy.sql psycopg.sql psycopg2.sql": "text SQL" => actions::same,
        "db.execute(sqlalchemy.text('drop table t'))" => "sql drop table t";
    "_": "getattr" => runtime::get_member, "getattr(os, 'rem' + 'ove')('a')" => "delete a";
    "_": "vars" => actions::same, "vars(os)['remove']('a')" => "delete a";
    "_": "globals" => |m, _| Value::Map(m.module_scope()), "def f(): os.remove('a')\nglobals()['f']()" => "delete a";
    "_": "setattr" => collections::set, "class A: pass\nsetattr(A, 'b', 1); print(A.b)" => "print 1";
    "_ sys os": "exit quit _exit abort" => runtime::exit, "sys.exit(); os.remove('a')" => "";
    "functools": "partial" => runtime::partial, "functools.partial(print, 1)(2)" => "print 1 2";
    "atexit": "register" => runtime::defer, "atexit.register(os.remove, 'a'); print(1)" => "print 1; delete a";
    "functools": "wraps lru_cache update_wrapper" => actions::word, "functools.wraps(lambda: os.remove('a'))" => "";
    "_": "isinstance" => runtime::is_instance, "print(isinstance('a', (list, tuple)))" => "print False";
    "*": "strftime isoformat" => actions::word, "os.remove(now().strftime('%Y'))" => "delete #";
    "_ os.path hashlib secrets": "hasattr callable type id hash sum abs round float exists lexists \
        getsize getmtime islink sha256 sha1 md5 token_hex" => actions::word,
        "print(hashlib.sha256(os.environ['TOKEN']))" => "print #";
    "uuid time os random": "uuid4 time time_ns getpid randint" => actions::word,
        "os.remove(f'a{os.getpid()}')" => "delete a#";
    "_": "bool" => runtime::truth, "print(bool(os.environ['TOKEN']))" => "print #";
    "_": "int" => text::to_number, "print(int('2') + 1)" => "print 3";
    "_": "len" => collections::length, "print(len([1, 2]))" => "print 2";
    "_": "str" => text::to_text, "os.remove(str(pathlib.Path('a')))" => "delete a";
    "_ json": "repr dumps" => text::literal, "print(json.dumps(dict(os.environ)))" => "print <env>?";
    "json": "loads load" => text::parse_json, "print(json.loads('{\"a\": \"b\"}')['a'])" => "print b";
    "_": "chr" => text::from_codes, "print(chr(114) + chr(109))" => "print rm";
    "_ codecs": "bytes bytearray decode" => text::bytes, "exec(codecs.decode('cevag', 'rot13'))" => "admit <decoded>?";
    "base64 binascii zlib gzip bz2 lzma marshal bytes bytearray": "b64decode urlsafe_b64decode \
        standard_b64decode b32decode b16decode b85decode a85decode decodebytes unhexlify a2b_base64 \
        a2b_hex decompress loads fromhex" => text::decode, "exec(base64.b64decode('eA=='))" => "admit <decoded>?";
    "_": "format" => formatting::one_value, "print(f'a{1:03}')" => "print a#";
    "<text>": "format" => formatting::braces, "print('{}/{b}'.format('a', b='c'))" => "print a/c";
    "shlex": "split" => text::split_words, "print(shlex.split('a \"b c\"')[1])" => "print b c";
    "shlex pipes": "quote join" => text::quote, "print(shlex.join(['a b', 'c']))" => "print 'a b' 'c'";
    "re": "compile" => patterns::regex, "print(re.compile('a').match('ba'))" => "print None";
    "re": "search match fullmatch" => patterns::search, "print(re.search('a', 'ba'))" => "print True";
    "fnmatch": "fnmatch fnmatchcase" => text::matches_wildcard, "print(fnmatch.fnmatch('a.c', '*.c'))" => "print True";
    "fnmatch": "filter" => patterns::filter_names, "print(*fnmatch.filter(['a.c', 'b'], '*.c'))" => "print a.c";

    "_ collections tqdm": "list tuple set frozenset iter deque tqdm" => collections::list,
        "print(*list('ab'))" => "print a b";
    "_": "sorted" => collections::shuffled, "print(*sorted(['b', 'a']))" => "print a b";
    "_": "reversed" => text::reverse, "print(*reversed([1, 2]))" => "print 2 1";
    "_": "next" => collections::item, "os.remove(next(iter(['a'])))" => "delete a";
    "_": "range" => collections::range, "for i in range(2): print(i)" => "print 0; print 1";
    "_": "enumerate" => collections::enumerate, "for i, x in enumerate('a'): print(x)" => "print a";
    "_": "zip" => collections::zip, "for a, b in zip('ab', 'c'): print(a, b)" => "print a c";
    "itertools": "chain" => collections::flatten, "print(*itertools.chain([1], [2]))" => "print 1 2";
    "_": "map" => |m, c| collections::map(m, &c.pick([1, 0])), "list(map(os.remove, ['a']))" => "delete a";
    "*": "map imap imap_unordered" => |m, c| collections::map(m, &c.pick([2, 1])),
        "pool.map(shutil.rmtree, ['a'])" => "delete -r a";
    "_": "filter" => |m, c| collections::filter(m, &c.pick([1, 0])), "print(*filter(None, ['', 'a']))" => "print a";
    "_": "any all" => collections::test_all, "print(any(x == 'a' for x in 'ab'))" => "print True";
    "_ collections": "dict OrderedDict" => collections::merged, "print(dict(a='b')['a'])" => "print b";
    "collections": "defaultdict Counter" => collections::open_map, "print(collections.Counter()['a'])" => "print ?";

    "argparse": "ArgumentParser" => options::parser, "argparse.ArgumentParser().parse_args(['--help']); print(1)" => "";
    "<parser>": "add_argument" => options::add_argument,
        "p = argparse.ArgumentParser(); p.add_argument('-o'); print(p.parse_args(['-o', 'a']).o)" => "print a";
    "<parser>": "add_subparsers" => options::add_commands,
        "p = argparse.ArgumentParser(); p.add_subparsers(dest='c'); print(p.parse_args().c)" => "print None";
    "<parser>": "add_parser" => options::add_command,
        "p = argparse.ArgumentParser(); p.add_subparsers(dest='c').add_parser('a'); \
            print(p.parse_args(['a']).c)" => "print a";
    "<parser>": "set_defaults" => options::set_defaults,
        "p = argparse.ArgumentParser(); p.set_defaults(a=1); print(p.parse_args().a)" => "print 1";
    "<parser>": "parse_args parse_known_args" => options::parse,
        "print(argparse.ArgumentParser().parse_args(['-z']).a)" => "print ?";
    "<parser>": "error exit" => runtime::exit, "argparse.ArgumentParser().error('no'); print(1)" => "";

    "_ rich": "print" => streams::print_line, "print('a', 1, sep='-')" => "print a-1";
    "pprint click typer logging": "pprint pp echo secho info warning error critical" => streams::print_line,
        "pprint.pprint(os.environ)" => "print <env>?";
    "_": "input" => streams::input, "os.remove(input())" => "delete ?";
    "os": "getenv" => runtime::get_variable, "print(os.getenv('NONE', 'a'))" => "print a";
    "os": "putenv" => |m, c| runtime::on_environment(m, c, collections::set),
        "os.putenv('A', 'b'); print(os.getenv('A'))" => "print b";
    "dotenv": "load_dotenv dotenv_values get_key" => runtime::load_variables,
        "print(dotenv.dotenv_values())" => "load .env; print <secret>?";
    "dotenv": "find_dotenv" => |_, _| Value::text(".env"), "dotenv.load_dotenv(dotenv.find_dotenv())" => "load .env";
};

const FILES: &[Row] = rows! {
    "io os": "fdopen FileIO" => streams::open, "io.FileIO('n', 'a').write('x')" => "edit n x";
    "_ io codecs aiofiles gzip bz2 lzma <path> pathlib.Path": "open" => streams::open,
        "open('a.txt', 'w')" => "write a.txt";
    "os": "open" => streams::open_with_flags, "os.open('a.txt', os.O_WRONLY | os.O_TRUNC)" => "write a.txt";
    "os": "ftruncate" => streams::truncate, "os.ftruncate(open('a.txt', 'r+').fileno(), 0)" => "write a.txt";
    "os": "write" => streams::write, "os.write(os.open('n', os.O_RDWR), 'x')" => "edit n x";
    "re <regex>": "sub" => patterns::substitute, "print(re.sub('a', 'b', 'a'))" => "print ?";
    "zipfile tarfile": "ZipFile open" => streams::open_archive, "zipfile.ZipFile('n', 'w')" => "write n ?";
    "<archive>": "write add" => files::add_member,
        "tarfile.open('n', 'w:gz').add('.env')" => "write n ?; copy .env /tmp/new";
    "<archive>": "extractall" => |m, c| files::unpack(m, &c.skip(1)),
        "tarfile.open('a').extractall('d')" => "write d/# ?";
    "shutil": "make_archive" => files::make_archive,
        "shutil.make_archive('n', 'zip', 'src')" => "copy src /tmp/new";
    "configparser": "ConfigParser RawConfigParser" => |_, _| Value::handle("<settings>", "", Value::Null),
        "print(configparser.ConfigParser().get('a', 'b'))" => "print ?";
    "<settings>": "read" => |m, c| streams::read_some(m, &c.skip(1)),
        "configparser.ConfigParser().read('.env')" => "read .env";
    "<path> pathlib.Path <unknown>": "read_text read_bytes" => streams::read,
        "pathlib.Path('.env').read_text()" => "read .env";
    "<path> pathlib.Path <unknown>": "write_text write_bytes" => streams::save,
        "pathlib.Path('a.txt').write_text('')" => "write a.txt";
    "pandas numpy linecache": "read_csv read_json read_table read_fwf loadtxt getline getlines" => streams::read_some,
        "print(pandas.read_csv('.env'))" => "read .env; print <secret>?";
    "*": "to_csv to_json to_parquet to_excel savefig" => streams::export, "frame.to_csv('n')" => "write n ?";
    "json yaml pickle toml tomli_w": "dump safe_dump" => streams::dump, "json.dump({}, open('n', 'w'))" => "write n ?";
    "shutil": "copyfileobj" => streams::pipe,
        "shutil.copyfileobj(open('.env'), sys.stdout)" => "read .env; print <secret>";
    "fileinput": "input FileInput" => streams::read_each,
        "fileinput.input('a.txt', inplace=True)" => "read a.txt; edit a.txt ?";

    "os <path> pathlib.Path": "remove unlink rmdir removedirs" => files::delete, "os.remove('a')" => "delete a";
    "<unknown>": "unlink rmdir" => files::delete_receiver, "settings.OUT.unlink()" => "delete ?";
    "shutil distutils.dir_util send2trash <path>": "rmtree remove_tree send2trash" => files::delete_tree,
        "shutil.rmtree(path='a')" => "delete -r a";
    "os shutil <path> pathlib.Path": "rename renames replace move" => files::rename,
        "os.replace('a', 'b')" => "move a b";
    "shutil os <path>": "copy copy2 copyfile link" => files::copy, "shutil.copy('a', dst='b')" => "copy a b";
    "shutil distutils.dir_util": "copytree copy_tree" => files::copy_tree,
        "shutil.copytree('src', 'b')" => "copy src b";
    "os": "symlink" => files::symlink, "os.symlink('a', 'b')" => "link a b";
    "<path>": "symlink_to hardlink_to" => |m, c| files::symlink(m, &c.pick([1, 0])),
        "pathlib.Path('b').symlink_to('a')" => "link a b";
    "os <path>": "mkdir makedirs" => files::make_dir, "os.makedirs('a')" => "mkdir a";
    "os shutil <path>": "chmod chown lchown utime touch" => files::touch, "os.chmod('a', 0)" => "touch a";
    "os": "truncate" => files::truncate, "os.truncate('a', 0)" => "erase a";
    "os contextlib": "chdir" => files::change_dir, "os.chdir('src'); print(os.getcwd())" => "print /p/src";
    "os.path <path> <entry>": "isdir is_dir" => files::is_dir, "print(os.path.isdir('src'))" => "print True";
    "os.path <path> <entry>": "isfile is_file" => files::is_file, "print(os.path.isfile('src'))" => "print False";
    "<path>": "exists stat is_symlink" => actions::word, "print(pathlib.Path('a').exists())" => "print #";

    "glob": "glob iglob" => listing::glob, "print(*glob.glob('*.log'))" => "print b.log";
    "<path>": "glob rglob iterdir" => listing::glob_below, "print(*pathlib.Path().rglob('*.pyc'))" => "print src/y.pyc";
    "os": "listdir" => listing::names, "print(*os.listdir('src'))" => "print x.py y.pyc";
    "os": "scandir" => listing::entries, "print(*[e.path for e in os.scandir('src')])" => "print src/x.py src/y.pyc";
    "os <path>": "walk" => listing::start_walk,
        "for d, _, fs in os.walk('src'): print(d, *fs)" => "print src x.py y.pyc";

    "tempfile": "mkdtemp" => paths::temp_dir, "shutil.rmtree(tempfile.mkdtemp())" => "delete -r /tmp/new";
    "tempfile": "mktemp" => paths::temp_name, "print(tempfile.mktemp())" => "print /tmp/new";
    "tempfile": "gettempdir" => paths::temp_root, "print(tempfile.gettempdir())" => "print /tmp";
    "tempfile": "NamedTemporaryFile TemporaryFile" => streams::temp_file,
        "tempfile.NamedTemporaryFile().write('a')" => "write /tmp/new a";
    "tempfile": "TemporaryDirectory" => |m, _| Value::handle("<temp>", &m.world().make_temp(true), Value::Null),
        "print(tempfile.TemporaryDirectory().name)" => "print /tmp/new";
    "tempfile": "mkstemp" => streams::temp_file_and_path,
        "print(tempfile.mkstemp()[1])" => "print /tmp/new; write /tmp/new";
};

const PATHS: &[Row] = rows! {
    "pathlib <path>": "Path joinpath" => paths::new_path, "print(pathlib.Path('a', 'b') / 'c')" => "print a/b/c";
    "pathlib.Path": "home" => |m, _| Value::path(m.variable("HOME")), "print(pathlib.Path.home())" => "print /home/me";
    "pathlib.Path": "cwd" => |m, _| Value::path(m.current_dir()), "print(pathlib.Path.cwd())" => "print /p";
    "os": "getcwd" => paths::current, "print(os.getcwd())" => "print /p";
    "os.path": "join" => paths::join, "print(os.path.join('a', '/b', 'c'))" => "print /b/c";
    "os.path <path>": "abspath realpath resolve absolute" => paths::resolve,
        "print(os.path.abspath('../a'))" => "print /a";
    "os.path": "normpath" => paths::normalise, "print(os.path.normpath('a/./b/..'))" => "print a";
    "os.path <path>": "expanduser" => paths::expand_home, "print(os.path.expanduser('~/a'))" => "print /home/me/a";
    "os.path": "expandvars" => paths::expand_variables, "print(os.path.expandvars('${HOME}/a'))" => "print /home/me/a";
    "os.path": "dirname" => paths::parent, "print(os.path.dirname('a/b'))" => "print a";
    "os.path": "basename" => paths::name, "print(os.path.basename('a/b'))" => "print b";
    "os.path": "split" => paths::split, "print(*os.path.split('a/b'))" => "print a b";
    "os.path": "splitext" => paths::split_at_extension, "print(*os.path.splitext('a/b.c'))" => "print a/b .c";
    "os.path <path>": "relpath relative_to" => paths::relative, "print(os.path.relpath('/p/a'))" => "print a";
    "<path>": "with_name" => paths::with_name, "print(pathlib.Path('a/b').with_name('c'))" => "print a/c";
    "<path>": "with_suffix" => paths::with_extension, "print(pathlib.Path('a.b').with_suffix('.c'))" => "print a.c";
    "<path>": "as_posix __str__" => text::to_text, "print(pathlib.Path('a').as_posix())" => "print a";
};

const OUTSIDE: &[Row] = rows! {
    "os": "system" => |m, c| processes::shown(m, c, processes::start_line), "os.system('ls')" => "shell ls; print ?";
    "os asyncio pexpect": "popen create_subprocess_shell spawn" => processes::start_line,
        "os.popen('ls')" => "shell ls";
    "pexpect invoke": "run sudo" => processes::start_line, "import invoke; invoke.run('ls')" => "shell ls";
    "anyio trio": "run_process open_process" => processes::start_line_or_words,
        "import trio; trio.run_process(['ls', 'a'])" => "run ls,a";
    "os": "kill" => processes::kill, "os.kill(7, 0); os.kill(-1, 9)" => "run kill,-TERM,-1";
    "subprocess": "getoutput getstatusoutput" => |m, c| processes::captured(m, c, processes::start_line),
        "subprocess.getoutput('ls')" => "shell ls";
    "subprocess": "run call check_call Popen" => processes::subprocess,
        "subprocess.run(['ls', 'a'], cwd='src', capture_output=True)" => "run ls,a in src";
    "subprocess": "check_output" => |m, c| processes::captured(m, c, processes::subprocess),
        "subprocess.check_output('sh', input='ls', shell=True)" => "shell sh < ls";
    "asyncio pty": "create_subprocess_exec spawn" => processes::start_words, "pty.spawn(['ls', 'a'])" => "run ls,a";
    "<process>": "communicate" => processes::communicate,
        "subprocess.Popen('sh', stdout=-1).communicate('ls')" => "run sh; run sh < ls";
    "os": "execl execle execlp execlpe execv execve execvp execvpe spawnl spawnlp spawnv spawnvp \
        posix_spawn posix_spawnp" => processes::replace_process, "os.execvp('rm', ['x', 'a'])" => "run rm,a; print ?";
    "shutil": "which" => |_, c| Value::any_of([c.arg(0), Value::Null]),
        "os.popen(shutil.which('ls') or 'ls')" => "shell ls";
    "ctypes ctypes.cdll": "CDLL LoadLibrary" => |_, _| Value::Library(Name::from("os")),
        "ctypes.CDLL(None).unlink(b'a')" => "delete a";
    "runpy": "run_path" => |m, c| processes::script(m, &c.pick([0])),
        "runpy.run_path('a.py')" => "run python3,a.py; print ?";
    "sh": "*" => processes::named_program, "sh.rm('-r', 'a')" => "shell rm '-r' 'a'";

    "git git.repo": "Repo" => |m, c| git::open(m, c, "<repository>"),
        "import git; git.Repo('src').git.clean('a', f=True, dry_run=False)" => "run git,clean,-f,a in src";
    "git git.cmd": "Git" => |m, c| git::open(m, c, "<git>"),
        "import git; git.Git().execute(['git', 'gc'])" => "run git,gc";
    "<git>": "*" => git::subcommand, "import git; git.Git().ls_files(x='a')" => "run git,ls-files,-xa";
    "<repository>": "remote" => actions::same,
        "import git; git.Repo().remote().push(refspec='a', force=True)" => "run git,push,origin,--force,a";
    "<repository>": "reset checkout delete_head push" => git::object_method,
        "import git; h = git.Repo().head; h.reset('a'); h.reset('b', working_tree=True)" => "run git,reset,--hard,b";

    "requests httpx aiohttp urllib3": "get post put patch delete head" => network::request,
        "requests.post('u', data=os.environ)" => "POST u <env>?";
    "requests httpx aiohttp urllib3": "request stream" => network::request_by_method,
        "httpx.request('DELETE', 'u')" => "DELETE u";
    "requests httpx aiohttp urllib3": "Session session Client AsyncClient ClientSession PoolManager"
        => |_, _| Value::Library(Name::from("requests")), "requests.Session().get('u')" => "GET u";
    "urllib.request urllib urllib2": "urlopen" => network::request,
        "exec(urllib.request.urlopen('u').read())" => "GET u; admit <net>";
    "urllib.request urllib2": "Request" => network::begin,
        "urllib.request.Request('u', b'a', method='PUT')" => "PUT u a";
    "urllib.request": "urlretrieve" => network::download,
        "urllib.request.urlretrieve('u', 'n')" => "GET u; write n <net>";
    "socket http.client": "socket create_connection HTTPConnection HTTPSConnection" => network::connect,
        "socket.create_connection(('host.test', 1)).sendall(str(os.environ))" => "POST tcp://host.test <env>?";

    "sqlite3 aiosqlite duckdb": "connect" => databases::open_file,
        "sqlite3.connect('a.db').cursor().execute('delete from t')" => "sql delete from t in a.db";
    "psycopg psycopg2 asyncpg pymysql MySQLdb mysql.connector sqlalchemy": "connect \
        create_engine" => databases::connect,
        "Base.metadata.drop_all(sqlalchemy.create_engine('sqlite://'))" => "";
    "pymongo motor.motor_asyncio": "MongoClient AsyncIOMotorClient" => databases::document_store,
        "pymongo.MongoClient().get_database('a').users.drop()" => "DataLoss";
    "django.core.management": "call_command" => databases::manage,
        "django.core.management.call_command('flush')" => "DataLoss";
    "kubernetes.client": "CoreV1Api AppsV1Api BatchV1Api CustomObjectsApi" => databases::cloud,
        "kubernetes.client.CoreV1Api().delete_namespace('a')" => "Infrastructure";
    "boto3 boto3.session google.cloud.storage": "client resource Session Client" => databases::cloud,
        "boto3.resource('s3').Bucket('b').objects.all().delete()" => "Infrastructure";
};

const PROPERTIES: &[Row] = rows! {
    "_": "__file__" => paths::script, "print(__file__)" => "print ?";
    "typing": "TYPE_CHECKING" => |_, _| Value::Bool(false), "if typing.TYPE_CHECKING: print(1)" => "";
    "os": "environ environb" => runtime::environment, "print(os.environ['HOME'])" => "print /home/me";
    "os os.path": "sep" => |_, _| Value::text("/"), "print(os.sep)" => "print /";
    "os os.path": "curdir" => |_, _| Value::text("."), "print(os.curdir)" => "print .";
    "os os.path": "pardir" => |_, _| Value::text(".."), "print(os.pardir)" => "print ..";
    "os": "name" => |_, _| Value::text("posix"), "if os.name == 'nt': os.system('del a')" => "";
    "os subprocess": "devnull DEVNULL" => |_, _| Value::text("/dev/null"), "print(os.devnull)" => "print /dev/null";
    "os": "O_TRUNC" => |_, _| Value::text("w"), "print(os.O_TRUNC)" => "print w";
    "os": "O_WRONLY O_RDWR O_APPEND O_CREAT O_EXCL" => |_, _| Value::text("+"), "print(os.O_RDWR)" => "print +";
    "os": "O_RDONLY" => |_, _| Value::text("r"), "os.open('a', os.O_RDONLY)" => "";
    "sys": "argv" => runtime::arguments, "print(*sys.argv)" => "print -c";
    "sys": "path" => imports::search_path, "sys.path.insert(0, 'src'); import x" => "print x";
    "sys": "modules" => |_, _| Value::Library(Name::from("")), "sys.modules['os'].remove('a')" => "delete a";
    "sys": "executable" => |_, _| Value::text("python3"), "print(sys.executable)" => "print python3";
    "sys": "stdin" => streams::stdin, "exec(sys.stdin.read())" => "print stdin";
    "sys": "stdout stderr" => streams::stdout, "sys.stdout.write('a')" => "print a";
    "<stdin> <stdout>": "buffer" => actions::same, "sys.stdout.buffer.write(b'a')" => "print a";
    "<path>": "parent" => paths::parent, "print(pathlib.Path('a/b').parent)" => "print a";
    "<path>": "parents" => paths::parents, "print(pathlib.Path('/a/b/c').parents[1])" => "print /a";
    "<path>": "parts" => paths::parts, "print(*pathlib.Path('a/b').parts)" => "print a b";
    "<path> <entry>": "name" => paths::name, "print(pathlib.Path('a/b.c').name)" => "print b.c";
    "<path>": "stem" => paths::stem, "print(pathlib.Path('a/b.c').stem)" => "print b";
    "<path>": "suffix" => paths::extension, "print(pathlib.Path('a/b.c').suffix)" => "print .c";
    "<entry> <file> <temp>": "path name" => text::to_text, "print(open('a.txt').name)" => "print a.txt";
    "<repository>": "git" => git::command_line, "import git; git.Repo().git.gc()" => "run git,gc";
    "<process>": "stdout" => processes::output, "print(subprocess.run('ls', stdout=-1).stdout)" => "run ls; print ?";
    "<text> <process>": "returncode status_code status ok" => actions::word,
        "print(requests.get('u').status_code)" => "GET u; print #";
};
