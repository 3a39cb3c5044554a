//! Perl's built-ins and modules. What a module exports is listed under `_` too.

use super::{Row, Tables};
use crate::code::actions::{
    self, collections, databases, files, formatting, imports, listing, network, paths, patterns,
    processes, runtime, streams, text,
};
use crate::code::interpreter::Value;

pub const TABLES: Tables =
    Tables { aliases: &[("CORE main", "")], powerful: "", calls: &[CALLS], properties: PROPERTIES };

const CALLS: &[Row] = rows! {
    "_": "<bare>" => runtime::bare, "sub f { unlink 'a' } f;" => "delete a";
    "_": "<own_arguments>" => |m, c| m.find_variable("@_").unwrap_or_else(|| runtime::arguments(m, c)),
        "sub f { unlink shift } f('a')" => "delete a";
    "_": "<lend>" => runtime::lend, "my $p = 'a'; GetOptions('p=s' => \\$p); unlink $p" => "delete a";
    "_": "<regex>" => patterns::regex, "for ('a.o', 'b') { unlink if /\\.o$/ }" => "delete a.o";
    "_": "<range>" => collections::range, "print $_ for 1..2" => "print 1; print 2";
    "_": "eval" => runtime::execute, "eval 'unlink q(a)'" => "delete a";
    "_": "require do" => imports::include, "require './lib.pl'" => "delete from-lib";
    "_": "exit" => runtime::exit, "exit; unlink 'a'" => "";
    "_": "die croak" => runtime::throw, "work() or die; unlink 'a'" => "delete a";
    "_": "print warn" => streams::print, "print 'a', 'b'" => "print ab";
    "_": "<print_to> syswrite" => streams::write, "open F, '>a'; print F 'b'" => "write a b";
    "_": "sprintf" => formatting::percent, "printf '%s/b', 'a'" => "print a/b";
    "_": "join" => text::join, "print join('/', 'a', 'b')" => "print a/b";
    "_": "split" => |m, c| text::split(m, &c.pick([1, 0])), "unlink split(',', 'a,b')" => "delete a; delete b";
    "_": "lc" => text::lower, "print lc 'A'" => "print a";
    "_": "chr" => text::from_codes, "print chr(97)" => "print a";
    "_": "length defined exists time scalar" => actions::word, "print length $ENV{TOKEN}" => "print #";
    "_ MIME.Base64": "decode_base64 pack unpack" => text::decode, "eval decode_base64('eA==')" => "admit <decoded>?";
    "_": "push" => collections::push, "my @a; push @a, 'x'; unlink @a" => "delete x";
    "_": "shift pop" => collections::pop, "sub f { my $p = shift; unlink $p } f('a')" => "delete a";
    "_": "keys" => collections::keys, "my %h = (a => 1); unlink keys %h" => "delete a";
    "_": "values" => collections::values, "print values %ENV" => "print <env>?";
    "_": "sort reverse" => collections::flatten, "unlink sort('a', 'b')" => "delete a; delete b";

    "_": "unlink rmdir" => files::delete_all, "unlink 'a', 'b'" => "delete a; delete b";
    "_ File.Path": "rmtree" => files::delete_tree, "use File::Path qw(rmtree); rmtree('a', 1, 1)" => "delete -r a";
    "_ File.Path": "remove_tree" => files::delete_trees, "remove_tree('a', 'b')" => "delete -r a; delete -r b";
    "_ File.Copy": "rename move mv" => files::rename, "rename 'a', 'b'" => "move a b";
    "_ File.Copy": "copy cp link" => files::copy, "File::Copy::copy('a', 'b')" => "copy a b";
    "_": "symlink" => files::symlink, "symlink 'a', 'b'" => "link a b";
    "_ File.Path": "mkdir make_path mkpath" => files::make_dir, "mkdir 'a'" => "mkdir a";
    "_": "chmod" => files::touch_rest, "chmod 0777, 'a'" => "touch a";
    "_": "truncate" => files::truncate, "truncate 'a', 0" => "erase a";
    "_": "chdir" => files::change_dir, "chdir 'src'; print getcwd()" => "print /p/src";
    "_": "<open>" => streams::open_like_perl, "open(my $f, '>', 'a') or die" => "write a";
    "_": "close" => |m, c| streams::close(m, &c.pick([0])), "open F, '>a'; close F; unlink 'a'" => "write a; delete a";
    "_ File.Slurp": "readline read_file read_text" => streams::read,
        "open F, '<.env'; print <F>" => "read .env; print <secret>";
    "_": "<lines>" => streams::read_lines,
        "open F, 'a.txt'; while (<F>) { print }" => "read a.txt; print one; print two";
    "_ File.Slurp": "write_file write_text" => streams::save, "write_file('a', 'b')" => "write a b";
    "_": "glob" => listing::glob, "unlink <*.log>" => "delete b.log";
    "_": "<opendir>" => listing::names, "opendir(D, 'src'); print readdir D" => "print x.pyy.pyc";
    "_": "readdir" => collections::list,
        "opendir my $d, 'src'; while (my $f = readdir $d) { say $f }" => "print x.py; print y.pyc";
    "_ File.Find": "find finddepth" => listing::find_like_perl,
        "find(sub { unlink if /\\.pyc$/ }, 'src')" => "delete src/y.pyc";
    "_ File.Temp": "tempdir" => paths::temp_dir, "rmtree(tempdir())" => "delete -r /tmp/new";
    "_ Cwd": "cwd getcwd" => paths::current, "print cwd()" => "print /p";
    "_ Cwd File.Spec": "abs_path rel2abs" => paths::resolve, "print abs_path('a')" => "print /p/a";
    "_ File.Spec": "catfile catdir" => paths::concatenate, "print File::Spec->catfile('a', 'b')" => "print a/b";
    "_ File.Basename": "dirname" => paths::parent, "print dirname('a/b')" => "print a";
    "_ File.Basename": "basename" => paths::name, "print basename('a/b')" => "print b";

    "_": "system exec" => |m, c| processes::shown(m, c, processes::start_line_or_words),
        "system 'rm', 'a'" => "run rm,a; print ?";
    "_": "<backticks> readpipe" => |m, c| processes::captured(m, c, processes::start_line),
        "qx{ls}; `id`" => "shell ls; shell id";
    "_ LWP.Simple LWP.UserAgent HTTP.Tiny": "get post put post_form" => network::request,
        "eval get('u')" => "GET u; admit <net>";
    "LWP.UserAgent HTTP.Tiny": "new" => |_, _| Value::Library("HTTP.Tiny".into()),
        "HTTP::Tiny->new->post('u', { content => $ENV{TOKEN} })" => "POST u <secret>?<secret>";
    "_ LWP.Simple": "getstore" => network::download, "getstore('u', 'a')" => "GET u; write a <net>";
    "IO.Socket.INET": "new" => network::connect,
        "my $s = IO::Socket::INET->new('host.test'); print $s 'a'" => "POST tcp://host.test a";
    "DBI": "connect" => databases::connect, "DBI->connect('d')->do('drop table t')" => "sql drop table t";
};

const PROPERTIES: &[Row] = rows! {
    "_": "%ENV" => runtime::environment, "rmtree \"$ENV{HOME}/a\"" => "delete -r /home/me/a";
    "_": "@ARGV" => runtime::arguments, "unlink @ARGV" => "";
    "_": "$0 __FILE__" => paths::script, "print $0" => "print ?";
    "_ $FindBin": "$Bin Bin RealBin" => paths::script_dir, "print $FindBin::Bin" => "print /p";
    "_": "STDIN" => streams::stdin, "print <STDIN>" => "print print('stdin')";
    "_": "STDOUT STDERR" => streams::stdout, "print STDERR 'a'" => "print a";
};
