"""A real WordPress on loopback, from the packages that fetch_wordpress.sh unpacks."""

import getpass
import json
import os
import shutil
import socket
import subprocess
import tempfile
import time
from contextlib import ExitStack, contextmanager
from pathlib import Path

import httpx

ROOT = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache", "agency-tests/wordpress")
LOGIN_PASSWORD = "only-for-signing-in"
CONFIG = """<?php
define('DB_NAME', 'blog'); define('DB_USER', 'root'); define('DB_PASSWORD', '');
define('DB_HOST', 'localhost:{folder}/db.sock'); define('DB_CHARSET', 'utf8mb4');
define('WP_HOME', '{url}'); define('WP_SITEURL', '{url}'); define('WP_ENVIRONMENT_TYPE', 'local');
define('WP_HTTP_BLOCK_EXTERNAL', true); define('DISABLE_WP_CRON', true);
$table_prefix = 'wp_';
require_once ABSPATH . 'wp-settings.php';
"""
YOAST = """<?php
foreach (['_yoast_wpseo_title', '_yoast_wpseo_metadesc'] as $key) {
    $options = ['show_in_rest' => true, 'single' => true, 'auth_callback' => '__return_true'];
    register_post_meta('post', $key, $options);
}
"""
"""A plugin that registers the two fields as Yoast SEO does."""
INSTALL = """
(new mysqli('localhost', 'root', '', '', 0, '../db.sock'))->query('CREATE DATABASE blog');
define('WP_INSTALLING', true);
function wp_mail() {}
require 'wp-load.php';
require 'wp-admin/includes/upgrade.php';
wp_install('Tool library', 'admin', 'admin@example.org', false, '', $argv[1]);
update_option('show_avatars', 0);
foreach (['editor', 'author', 'contributor', 'subscriber'] as $role) {
    $id = wp_insert_user(['user_login' => $role, 'user_pass' => $argv[1], 'role' => $role]);
    $passwords[$role] = WP_Application_Passwords::create_new_application_password($id, ['name' => 'test'])[0];
}
echo json_encode($passwords);
"""


class WordPress:
    def __init__(self, url, passwords, folder):
        self.url, self.passwords = url, passwords
        self.plugin = folder / "site/wp-content/mu-plugins/seo.php"
        self.plugin.parent.mkdir(exist_ok=True)

    def settings(self, role="contributor"):
        return {"WORDPRESS_URL": self.url, "WORDPRESS_USER": role, "WORDPRESS_PASSWORD": self.passwords[role]}

    def posts(self):
        return [
            {**post, "title": post["title"]["raw"], "html": post["content"]["rendered"]}
            for post in self._as_editor("GET", "", status="any")
        ]

    def edit(self, id_, **fields):
        self._as_editor("POST", f"/{id_}", fields)

    def add(self, title, content, status="publish"):
        post = self._as_editor("POST", "", {"title": title, "content": content, "status": status})
        return str(post["id"]), post["link"]

    def autosaves(self, id_):
        return self._as_editor("GET", f"/{id_}/autosaves")

    def make_live(self, id_):
        self.edit(id_, status="publish")

    def delete(self, id_):
        self._as_editor("DELETE", f"/{id_}")

    def _as_editor(self, method, path, fields=None, **query):
        params = {"rest_route": f"/wp/v2/posts{path}", "context": "edit", **query}
        auth = "editor", self.passwords["editor"]
        reply = httpx.request(
            method, self.url, params=params, json=fields, auth=auth, timeout=60, trust_env=False
        )
        return reply.raise_for_status().json()


@contextmanager
def started():
    with ExitStack() as stack:
        # A socket's path must be short.
        folder = Path(stack.enter_context(tempfile.TemporaryDirectory(prefix="agency-wp-")))
        libraries = os.pathsep.join(
            map(str, [*ROOT.glob("usr/lib/*-linux-gnu"), *ROOT.glob("lib/*-linux-gnu")])
        )
        options = {"env": {**os.environ, "LD_LIBRARY_PATH": libraries}, "cwd": folder / "site"}

        def serve(command, is_up):
            process = subprocess.Popen(
                command, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL, **options
            )
            stack.callback(process.wait)
            stack.callback(process.kill)
            while not is_up():
                assert process.poll() is None, f"{command[0]} did not start"
                time.sleep(0.1)

        with socket.create_server(("127.0.0.1", 0)) as probe:
            port = probe.getsockname()[1]
        url = f"http://127.0.0.1:{port}"
        shutil.copytree(ROOT / "usr/share/wordpress", folder / "site", ignore=_broken_links)
        (folder / "site/wp-config.php").write_text(CONFIG.format(folder=folder, url=url))
        database = [
            "--no-defaults",
            f"--basedir={ROOT}/usr",
            f"--datadir={folder}/data",
            "--innodb-log-file-size=4M",
        ]
        subprocess.run(
            [ROOT / "usr/bin/mariadb-install-db", *database], check=True, capture_output=True, **options
        )
        private = ["--skip-networking", "--skip-grant-tables", f"--socket={folder}/db.sock"]
        serve(
            [ROOT / "usr/sbin/mariadbd", *database, *private, f"--user={getpass.getuser()}"],
            (folder / "db.sock").exists,
        )
        php = [
            ROOT / "usr/bin/php8.2",
            "-n",
            f"-dextension_dir={next(ROOT.glob('usr/lib/php/2*'))}",
            "-ddisplay_errors=stderr",
        ]
        php += [f"-dextension={name}" for name in ("mysqlnd", "mysqli", "ctype", "xml", "dom", "iconv")]
        passwords = json.loads(subprocess.check_output([*php, "-r", INSTALL, LOGIN_PASSWORD], **options))
        php += ["-dzend_extension=opcache", "-dopcache.file_update_protection=0", "-derror_reporting=0"]
        serve([*php, "-S", f"127.0.0.1:{port}"], lambda: _listens(port))
        yield WordPress(url, passwords, folder)


def _broken_links(folder, names):
    return [name for name in names if not Path(folder, name).exists()]


def _listens(port):
    with socket.socket() as client:
        return client.connect_ex(("127.0.0.1", port)) == 0
