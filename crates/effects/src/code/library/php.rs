//! PHP's built-ins.

use super::{Row, Tables};
use crate::code::actions::{
    self, collections, databases, files, formatting, imports, listing, network, paths, processes,
    runtime, streams, text,
};
use crate::code::interpreter::Value;

pub const TABLES: Tables =
    Tables { aliases: &[], powerful: "", calls: &[CALLS], properties: PROPERTIES };

const CALLS: &[Row] = rows! {
    "_": "<new>" => runtime::construct, "class A { function f() { unlink('a'); } } (new A)->f();" => "delete a";
    "_": "<foreach>" => collections::entries, "foreach (['a' => 'b'] as $k => $v) echo $k, $v;" => "print ab";
    "_": "eval assert" => runtime::execute, "eval('unlink(\"a\");');" => "delete a";
    "_": "require require_once include include_once" => imports::include,
        "require __DIR__ . '/lib.php';" => "delete from-lib";
    "_": "exit die" => runtime::exit, "exit; unlink('a');" => "";
    "_": "call_user_func" => runtime::call_first, "call_user_func('unlink', 'a');" => "delete a";
    "_": "call_user_func_array" => runtime::call_with_list, "call_user_func_array('unlink', ['a']);" => "delete a";
    "_": "echo print print_r var_dump var_export" => streams::print, "echo 'a', 'b';" => "print ab";
    "_": "sprintf" => formatting::percent, "printf('%s/b', 'a');" => "print a/b";
    "_": "implode join" => text::join, "echo implode('/', ['a', 'b']);" => "print a/b";
    "_": "explode" => |m, c| text::split(m, &c.pick([1, 0])), "echo explode(',', 'a,b')[1];" => "print b";
    "_": "str_replace" => |m, c| text::replace(m, &c.pick([2, 0, 1])),
        "echo str_replace('a', 'b', 'ac');" => "print bc";
    "_": "trim ltrim rtrim" => text::trim, "echo rtrim('a/', '/');" => "print a";
    "_": "str_starts_with str_ends_with" => text::has_affix, "if (str_ends_with('a', 'b')) echo 1;" => "";
    "_": "escapeshellarg" => text::quote, "echo escapeshellarg('a');" => "print 'a'";
    "_": "strlen count isset empty time uniqid file_exists" => actions::word,
        "echo strlen(getenv('TOKEN'));" => "print #";
    "_": "base64_decode gzinflate gzuncompress gzdecode hex2bin str_rot13" => text::decode,
        "eval(base64_decode('eA=='));" => "admit <decoded>?";
    "_": "array_map" => |m, c| collections::map(m, &c.pick([1, 0])),
        "array_map('unlink', glob('*.log'));" => "delete b.log";
    "_": "array_walk" => collections::map, "array_walk(['a'], fn($p) => unlink($p));" => "delete a";
    "_": "array_filter" => collections::filter, "echo array_filter(['', 'a'])[0];" => "print a";
    "_": "array_merge" => collections::flatten, "echo array_merge(['a'], ['b'])[1];" => "print b";
    "_": "array_diff array_values array_unique" => collections::list, "echo array_values(['a'])[0];" => "print a";
    "_": "getenv" => runtime::get_variable, "echo getenv('HOME');" => "print /home/me";

    "_": "unlink rmdir" => files::delete, "unlink('a');" => "delete a";
    "_": "rename" => files::rename, "rename('a', 'b');" => "move a b";
    "_": "copy link" => files::copy, "copy('a', 'b');" => "copy a b";
    "_": "symlink" => files::symlink, "symlink('a', 'b');" => "link a b";
    "_": "mkdir" => files::make_dir, "mkdir('a');" => "mkdir a";
    "_": "chmod chown touch" => files::touch, "chmod('a', 0777);" => "touch a";
    "_": "chdir" => files::change_dir, "chdir('src'); echo getcwd();" => "print /p/src";
    "_": "is_dir" => files::is_dir, "if (!is_dir('src')) unlink('src');" => "";
    "_": "file_get_contents stream_get_contents fread fgets" => streams::read,
        "echo file_get_contents('u://a');" => "GET u://a; print <net>";
    "_": "file" => streams::read_lines, "echo file('a.txt')[0];" => "read a.txt; print one";
    "_": "parse_ini_file" => streams::read_some, "print_r(parse_ini_file('.env'));" => "read .env; print <secret>?";
    "_": "readfile show_source highlight_file" => streams::read_aloud,
        "readfile('.env');" => "read .env; print <secret>";
    "_": "file_put_contents" => streams::save, "file_put_contents('a', 'b', FILE_APPEND);" => "edit a b";
    "_": "fopen" => streams::open, "fopen('a', 'w');" => "write a";
    "_": "fwrite fputs" => |m, c| streams::write(m, &c.pick([0, 1])), "fwrite(fopen('a', 'w'), 'b');" => "write a b";
    "_": "fclose" => streams::close, "fclose(fopen('a', 'w')); unlink('a');" => "write a; delete a";
    "_": "ftruncate" => streams::truncate, "ftruncate(fopen('a', 'r+'), 0);" => "write a";
    "_": "glob" => listing::glob, "foreach (glob('*.log') as $p) unlink($p);" => "delete b.log";
    "_": "scandir" => listing::names, "echo scandir('src')[0];" => "print x.py";
    "_": "getcwd" => paths::current, "echo getcwd();" => "print /p";
    "_": "realpath" => paths::resolve, "echo realpath('a');" => "print /p/a";
    "_": "dirname" => paths::parent, "echo dirname('a/b');" => "print a";
    "_": "basename" => paths::name, "echo basename('a/b');" => "print b";
    "_": "sys_get_temp_dir" => paths::temp_root, "echo sys_get_temp_dir();" => "print /tmp";
    "_": "tempnam" => paths::temp_name, "unlink(tempnam('/tmp', 'a'));" => "delete /tmp/new";

    "_": "system passthru" => |m, c| processes::shown(m, c, processes::start_line),
        "system('ls');" => "shell ls; print ?";
    "_": "<backticks> shell_exec exec" => |m, c| processes::captured(m, c, processes::start_line),
        "`ls`; exec('id');" => "shell ls; shell id";
    "_": "popen proc_open" => |m, c| processes::start_line_or_words(m, &c.pick([0])), "popen('ls', 'r');" => "shell ls";
    "_": "curl_init fsockopen" => network::connect,
        "fwrite(fsockopen('host.test', 1), 'a');" => "POST tcp://host.test a";
    "_": "curl_setopt" => |m, c| match c.arg(1) {
            Value::Library(option) if &*option == "CURLOPT_URL" => network::aim(m, &c.pick([0, 2])),
            Value::Library(option) if &*option == "CURLOPT_POSTFIELDS" => network::send(m, &c.pick([0, 2])),
            _ => Value::word(),
        }, "curl_setopt(curl_init('u://a'), CURLOPT_POSTFIELDS, getenv());" => "POST u://a <env>?";
    "_": "curl_exec" => network::response, "eval(curl_exec(curl_init()));" => "admit <net>?";
    "_": "pdo mysqli mysqli_connect pg_connect" => databases::connect,
        "(new PDO('sqlite:a.db'))->exec('drop table t');" => "sql drop table t in a.db";
    "_": "mysqli_query pg_query" => databases::execute, "pg_query($c, 'truncate t');" => "sql truncate t";
};

const PROPERTIES: &[Row] = rows! {
    "_": "$_ENV $_SERVER" => runtime::environment, "echo $_SERVER['HOME'];" => "print /home/me";
    "_": "$argv" => runtime::arguments, "echo $argv[0];" => "print -c";
    "_": "__DIR__" => paths::script_dir, "echo __DIR__;" => "print /p";
    "_": "__FILE__" => paths::script, "echo __FILE__;" => "print ?";
    "_": "STDOUT STDERR" => streams::stdout, "fwrite(STDERR, 'a');" => "print a";
    "_": "DIRECTORY_SEPARATOR" => |_, _| Value::text("/"), "echo DIRECTORY_SEPARATOR;" => "print /";
    "_": "PHP_EOL" => |_, _| Value::text("\n"), "echo 'a' . PHP_EOL;" => "print a";
    "_": "FILE_APPEND" => |_, _| Value::text("a"), "echo FILE_APPEND;" => "print a";
};
