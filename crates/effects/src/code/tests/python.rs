use super::{Language, check, record};

pub const FOLLOWED: &[(&str, &str)] = &[
    ("import shutil as s; s.rmtree('a')", "delete -r a"),
    ("from os import path, remove as r; r(path.join('a', 'b'))", "delete a/b"),
    ("import os.path; f = os.unlink; f('a')", "delete a"),
    ("from pathlib import Path; (Path.home() / '.ssh').rename('b')", "move /home/me/.ssh b"),
    ("import helper; helper.wipe('a')", "delete a"),
    ("from helper import *; wipe('a')", "delete a"),
    ("import src.x", "print x"),
    ("d = 'a'; os.system(f'rm {d}/' + '%s %d' % ('b', 1))", "shell rm a/b 1; print ?"),
    ("[os.remove(p) for p in os.listdir('.') if p.endswith('.log')]", "delete b.log"),
    ("for p in ['a', 'b']:\n if p == 'a': continue\n os.remove(p)", "delete b"),
    (
        "for r, ds, fs in os.walk('.'):\n ds[:] = []\n for f in fs:\n  if '.p' in f: os.remove(f)",
        "delete helper.py; delete lib.php; delete lib.pl",
    ),
    (
        "for r, ds, fs in os.walk('.'):\n for f in fs:\n  if f[-4:] == '.pyc': os.remove(r + '/' + f)",
        "delete ./src/y.pyc",
    ),
    ("for p in pathlib.Path().iterdir():\n if p.is_dir(): shutil.rmtree(p)", "delete -r src"),
    ("a = ['x', 'y']; del a[0]; open('n', 'w').writelines(a)", "write n xy?"),
    ("p = 'a' if x() else 'b'; os.remove(p)", "delete a; delete b"),
    ("p = 'a'\nif x(): p = 'b'; os.remove(p)", "delete b"),
    ("if __name__ == '__main__': os.remove('a')\nelse: os.remove('b')", "delete a"),
    ("try: import shutil\nexcept ImportError: shutil = None\nshutil.rmtree('a')", "delete -r a"),
    ("ok = False\ntry: x(); ok = True\nexcept: pass\nif not ok: os.remove('a')", "delete a"),
    ("def f():\n if x(): return\n sys.exit()\nf(); os.remove('a')", "delete a"),
    ("def f():\n while True:\n  if x(): break\n  return\n os.remove('a')\nf()", "delete a"),
    ("n = 0\nwhile x():\n n += 1\n if n == 500: os.remove('a')", "delete a"),
    ("def f(*a, to='b', **k): shutil.move(*a, to, **k)\nf('a')", "move a b"),
    ("def f():\n global p\n p = 'a'\nf(); os.remove(p)", "delete a"),
    ("def f():\n yield 'a'\n yield 'b'\nfor p in f(): os.remove(p)", "delete a; delete b"),
    (
        "class A:\n def __init__(s, p): s.p = p\n def remove(s): os.remove(s.p)\nA('a').remove()",
        "delete a",
    ),
    ("@dataclass\nclass A:\n p: str = 'b'\nos.remove(A('a').p)", "delete a"),
    ("@click.command()\ndef main(p): shutil.rmtree(p)\nmain()", "delete -r ?"),
    ("threading.Thread(target=shutil.rmtree, args=('a',)).start()", "delete -r a"),
    ("{'a': lambda: os.remove('a'), 'b': lambda: 1}[input()]()", "delete a"),
    ("shutil.rmtree(os.path.join('build', name()))", "delete -r build/?"),
    ("shutil.rmtree(os.environ['NONE'] + '/a')", "delete -r <unset>/a"),
    ("os.remove('a\u{FDD1}'); os.remove(\u{FDD0})", "delete a#; delete ?"),
    (
        "p = pathlib.Path('a.txt'); p.write_text(p.read_text().replace('one', '1'))",
        "read a.txt; write a.txt 1 two",
    ),
    ("with open('n', 'w') as f: csv.writer(f).writerow([1])", "write n ?"),
    ("with open('n', 'w') as f: print('ls', file=f)\nos.popen('sh n')", "write n ls; shell sh n"),
    ("exec(zlib.decompress(requests.get('u').content).decode())", "GET u; admit <decoded><net>?"),
    ("requests.post('u', files={'f': open('.env')})", "read .env; POST u <secret>?"),
    ("for k, v in os.environ.items(): print(k, v)", "print ? <env>?; print ? <env>?"),
    (
        "getattr(shutil, input())('a')",
        "Code: a call to `shutil` whose name is worked out as it runs",
    ),
    ("x = (\nprint 1", "Code: Python code with a syntax error on line 2: Expected `)`, found int"),
];

#[test]
fn calls_are_followed() {
    check(Language::Python, FOLLOWED);
}

#[test]
fn look_alikes_are_silent() {
    let sources = [
        "a = ['rm -rf /', 'os.remove(x)']; a.remove('rm -rf /')",
        "x.remove('a'); x.replace('a', 'b'); x.drop('a'); x.clear(); x.rename(a='b')",
        "def rmtree(p): pass\nrmtree('/')",
        "def f(): shutil.rmtree('/')",
        "class A:\n def run(self): os.system('rm a')\nsetup(cmdclass={'a': A})",
        "import helper",
        "User.objects.filter(id=1).delete(); frame.query('a > 1')",
        "requests = {}; requests.get('a')",
    ];
    check(Language::Python, &sources.map(|source| (source, "")));
}

#[test]
fn a_login_does_not_taint_what_it_opens() {
    let key = "os.environ['TOKEN']";
    check(
        Language::Python,
        &[
            (&format!("print(Client({key}).ask('a'))"), "print ?"),
            (&format!("print(ask('a', api_key={key}))"), "print ?"),
            (&format!("requests.get('u', headers={{'a': {key}}})"), "GET u"),
            (&format!("print(mangle({key}))"), "print <secret>?"),
        ],
    );
}

#[test]
fn a_script_is_judged_by_the_options_it_is_given() {
    let source = "
def clean(args): shutil.rmtree(args.out / 'cache')
parser = argparse.ArgumentParser()
parser.add_argument('--out', type=pathlib.Path, default='build')
parser.add_argument('-f', '--from-scratch', action='store_true')
parser.set_defaults(run=print)
parser.add_subparsers().add_parser('clean').set_defaults(run=clean)
args = parser.parse_args()
if args.from_scratch: shutil.rmtree(args.out)
args.run(args)
";
    let effects = |args| record(Language::Python, source, args).events.join("; ");
    assert_eq!(effects(&[]), "print ?");
    assert_eq!(effects(&["-f", "--out=a"]), "delete -r a; print ?");
    assert_eq!(effects(&["clean"]), "delete -r build/cache");
    assert_eq!(effects(&["\u{FDD0}"]), "delete -r ?");
}
