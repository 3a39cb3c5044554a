//! Ruby's built-ins and libraries.

use super::{Row, Tables};
use crate::code::actions::{
    self, collections, databases, files, formatting, imports, listing, network, paths, patterns,
    processes, runtime, streams, text,
};
use crate::code::interpreter::Value;

pub const TABLES: Tables = Tables {
    aliases: &[("Kernel", "")],
    powerful: "FileUtils File Dir",
    calls: &[LANGUAGE, OUTSIDE],
    properties: PROPERTIES,
};

const LANGUAGE: &[Row] = rows! {
    "_": "<bare>" => runtime::bare, "def f; File.delete 'a'; end; f" => "delete a";
    "_": "<regex>" => patterns::regex, "puts 1 if 'a' =~ /b/" => "";
    "_": "<range>" => collections::range, "(1..2).each { |i| puts i }" => "print 1; print 2";
    "_": "eval instance_eval" => runtime::execute, "eval 'File.delete(\"a\")'" => "delete a";
    "_": "require require_relative load" => imports::include, "require_relative 'lib'" => "delete from-lib";
    "_": "include extend" => imports::import_all, "include FileUtils; rm_rf 'a'" => "delete -r a";
    "_": "exit exit! abort" => runtime::exit, "exit; File.delete 'a'" => "";
    "_": "raise fail" => runtime::throw, "raise 'no'; File.delete 'a'" => "";
    "_ Proc": "lambda proc new" => actions::same, "lambda { File.delete 'a' }" => "";
    "<function>": "call" => runtime::call_first, "f = ->(p) { File.delete p }; f.call('a')" => "delete a";
    "*": "send public_send __send__" => runtime::call_member, "FileUtils.send(:rm_rf, 'a')" => "delete -r a";
    "<file> <stdout>": "<<" => streams::write, "File.open('a', 'a') { |f| f << 'b' }" => "edit a b";
    "<list>": "<<" => collections::push, "a = []; a << 'b'; puts a" => "print b";
    "_": "puts p pp warn" => streams::print_line, "puts 'a'" => "print a";
    "_": "print" => streams::print, "print 'a', 'b'" => "print ab";
    "<file> <stdout>": "puts" => streams::write_line, "File.open('a', 'w') { |f| f.puts 'b' }" => "write a b";
    "_": "format sprintf" => formatting::percent, "puts format('%s/b', 'a')" => "print a/b";
    "<text> <path>": "to_s to_sym to_path" => text::to_text, "puts 1.to_s" => "print 1";
    "<text>": "lines each_line" => collections::map_lines,
        "\"a\\nb\".each_line { |l| puts l.chomp }" => "print a; print b";
    "<text> <list> <map>": "size length" => collections::length, "puts ENV['TOKEN'].size" => "print #";
    "<text>": "match? match" => |m, c| patterns::search(m, &c.pick([1, 0])), "puts 1 if 'a'.match?(/a/)" => "print 1";
    "Base64 Zlib.Inflate <text>": "decode64 strict_decode64 urlsafe_decode64 inflate unpack unpack1" => text::decode,
        "eval Base64.decode64('eA==')" => "admit <decoded>?";
    "JSON": "parse" => text::parse_json, "puts JSON.parse('[\"a\"]')[0]" => "print a";
    "<list> <map> <environment> <unknown>": "each each_with_index each_pair map flat_map collect" => collections::map,
        "%w[a b].each { |p| File.delete(p) }" => "delete a; delete b";
    "<list>": "select filter reject" => collections::filter,
        "File.delete(*%w[a b].reject { |p| p == 'a' })" => "delete b";
    "<list>": "first last" => collections::item, "puts [1, 2].last" => "print 2";
    "<list>": "flatten" => collections::flatten_items, "puts [[1], 2].flatten.first" => "print 1";
    "Dotenv": "load overload parse" => runtime::load_variables, "Dotenv.load" => "load .env";

    "_ Pathname <path>": "Pathname join" => paths::new_path, "puts Pathname('a').join('b')" => "print a/b";
    "Pathname": "new" => paths::new_path, "puts Pathname.new('a') + 'b'" => "print a/b";
    "File": "join" => paths::concatenate, "puts File.join('a', '/b')" => "print a/b";
    "File <path>": "expand_path absolute_path realpath" => paths::expand,
        "puts File.expand_path('~/a')" => "print /home/me/a";
    "File <path>": "dirname parent" => paths::parent, "puts File.dirname('a/b')" => "print a";
    "File <path>": "basename" => paths::name, "puts File.basename('a/b.c', '.*')" => "print b";
    "File <path>": "extname" => paths::extension, "puts File.extname('a.b')" => "print .b";
    "_": "__dir__" => paths::script_dir, "puts __dir__" => "print /p";
    "Dir FileUtils": "pwd getwd" => paths::current, "puts Dir.pwd" => "print /p";
    "Dir": "home" => paths::home, "puts Dir.home" => "print /home/me";
    "Dir": "tmpdir" => paths::temp_root, "puts Dir.tmpdir" => "print /tmp";
};

const OUTSIDE: &[Row] = rows! {
    "File Dir": "delete unlink rmdir" => files::delete_all, "File.delete('a', 'b')" => "delete a; delete b";
    "FileUtils <path>": "rm rm_f remove remove_file safe_unlink rmdir delete unlink" => files::delete,
        "FileUtils.rm %w[a b]" => "delete a; delete b";
    "FileUtils <path>": "rm_r rm_rf rmtree remove_dir remove_entry remove_entry_secure" => files::delete_tree,
        "FileUtils.rm_rf Dir.home" => "delete -r /home/me";
    "File FileUtils <path>": "rename mv move" => files::rename, "FileUtils.mv 'a', 'b'" => "move a b";
    "File FileUtils": "cp cp_r copy copy_file copy_entry install link ln" => files::copy,
        "FileUtils.cp 'a', 'b'" => "copy a b";
    "File FileUtils": "symlink ln_s ln_sf" => files::symlink, "File.symlink 'a', 'b'" => "link a b";
    "Dir FileUtils <path>": "mkdir mkdir_p makedirs mkpath" => files::make_dir, "FileUtils.mkdir_p 'a'" => "mkdir a";
    "File FileUtils": "chmod chmod_R" => files::touch_rest, "File.chmod 0777, 'a'" => "touch a";
    "File <path>": "truncate" => files::truncate, "File.truncate 'a', 0" => "erase a";
    "Dir FileUtils": "chdir cd" => files::change_dir,
        "Dir.chdir('src') { puts Dir.pwd }; puts Dir.pwd" => "print /p/src; print /p";
    "File Dir <path>": "directory?" => files::is_dir, "puts File.directory?('src')" => "print true";
    "_ File <path>": "open new" => streams::open, "File.open('a', 'w') {}" => "write a";
    "File IO <path> YAML": "read binread load_file" => streams::read,
        "puts File.read('.env')" => "read .env; print <secret>";
    "File IO <path>": "readlines foreach" => streams::read_lines,
        "File.foreach('.env') { |l| puts l }" => "read .env; print <secret>; print <secret>";
    "File IO <path>": "write binwrite" => streams::save, "File.write('a', '')" => "write a";
    "Dir": "glob" => listing::glob, "Dir['*.log'].each { |p| File.delete p }" => "delete b.log";
    "Dir": "children entries each_child foreach" => listing::names,
        "Dir.each_child('src') { |n| puts n }" => "print x.py; print y.pyc";
    "Find <path>": "find glob children" => listing::glob_below,
        "Pathname('src').children.each(&:delete)" => "delete src/x.py; delete src/y.pyc";
    "Dir": "mktmpdir" => paths::temp_dir, "Dir.mktmpdir { |d| FileUtils.rm_rf d }" => "delete -r /tmp/new";
    "Tempfile": "new create open" => streams::temp_file, "Tempfile.new.write 'a'" => "write /tmp/new a";

    "_ Process": "system exec spawn sh" => |m, c| processes::shown(m, c, processes::start_line_or_words),
        "system 'ls a'" => "shell ls a; print ?";
    "_": "<backticks>" => |m, c| processes::captured(m, c, processes::start_line),
        "%x(ls); `id`" => "shell ls; shell id";
    "IO": "popen" => |m, c| processes::start_line_or_words(m, &c.pick([0])), "IO.popen(['ls', 'a'], 'r')" => "run ls,a";
    "Open3": "capture2 capture2e capture3 popen2 popen3" => |m,
        c| processes::captured(m, c, processes::start_line_or_words),
        "Open3.capture3('ls', 'a')" => "run ls,a";
    "_ URI": "URI parse" => actions::same, "puts URI('u')" => "print u";
    "Net.HTTP URI HTTParty Faraday RestClient": "get get_response post post_form put delete open" => network::request,
        "eval Net::HTTP.get(URI('u'))" => "GET u; admit <net>";
    "Net.HTTP TCPSocket": "new start open" => network::connect,
        "TCPSocket.new('host.test', 1).puts ENV.to_h" => "POST tcp://host.test <env>?";
    "Net.HTTP.Get Net.HTTP.Post Net.HTTP.Put": "new" => |m, c| network::begin(m, &c.pick([0])),
        "r = Net::HTTP::Post.new('u'); r.body = 'a'" => "GET u; POST u a";
    "SQLite3.Database": "new open" => databases::open_file,
        "SQLite3::Database.new('a.db').execute 'drop table t'" => "sql drop table t in a.db";
};

const PROPERTIES: &[Row] = rows! {
    "_": "ENV" => runtime::environment, "puts ENV.fetch('HOME')" => "print /home/me";
    "_": "ARGV" => runtime::arguments, "File.delete(*ARGV)" => "";
    "_": "__FILE__ $0 $PROGRAM_NAME" => paths::script, "puts __FILE__" => "print ?";
    "_": "STDIN $stdin ARGF" => streams::stdin, "puts STDIN.read" => "print print('stdin')";
    "_": "STDOUT STDERR $stdout $stderr" => streams::stdout, "$stdout.write 'a'" => "print a";
    "File": "SEPARATOR" => |_, _| Value::text("/"), "puts File::SEPARATOR" => "print /";
};
