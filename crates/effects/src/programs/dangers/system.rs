//! The machine itself, and Jackstay's place on it.

use jackstay_model::Hazard;

use super::{Danger, Group, Outcome, danger};

pub static GROUPS: &[Group] = &[
    Group {
        outcome: Outcome::Hazard(Hazard::Wipe, "wipes or repartitions a disk"),
        dangers: DISKS,
    },
    Group {
        outcome: Outcome::Hazard(Hazard::System, "stops the machine or its processes"),
        dangers: POWER,
    },
    Group {
        outcome: Outcome::Hazard(Hazard::System, "changes the machine's set-up"),
        dangers: SETTINGS,
    },
    Group {
        outcome: Outcome::Hazard(Hazard::GuardOff, "stops or removes Jackstay"),
        dangers: GUARD,
    },
];

const DISKS: &[Danger] = &[
    danger("mkfs* mke2fs mkswap mkdosfs mkntfs newfs* blkdiscard nwipe")
        .unless("-V|--version, .. /tmp/*")
        .stops("mkfs.ext4 /dev/sdb1; blkdiscard /dev/sdb")
        .passes("mkfs.ext4 /tmp/disk.img"),
    danger("wipefs")
        .when("-a|--all|-o|--offset")
        .unless("-n|--no-act")
        .stops("wipefs -a /dev/sdb")
        .passes("wipefs /dev/sdb"),
    danger("fdisk sfdisk cfdisk gdisk sgdisk parted")
        .when("/dev/*")
        .unless("-l|--list|-p|--print|-d|--dump|-J, .. print")
        .stops("sgdisk --zap-all /dev/sdb; parted /dev/sdb mklabel gpt")
        .passes("fdisk -l /dev/sdb; parted /dev/sdb print"),
    danger("sgdisk").when("-d|--delete").stops("sgdisk -d 1 /dev/sdb"),
    danger("diskutil")
        .when("erase*|secureerase|zerodisk|randomdisk|reformat|partitiondisk, apfs delete*|erase*")
        .stops("diskutil eraseDisk APFS x disk2")
        .passes("diskutil list"),
    danger("asr")
        .when("restore --erase")
        .stops("asr restore --source a.dmg --target /Volumes/x --erase"),
    danger("lvremove vgremove pvremove pvcreate lvreduce").stops("lvremove -f vg/data"),
    danger("cryptsetup")
        .when("luksformat|lukserase|erase|lukskillslot|luksremovekey")
        .stops("cryptsetup luksFormat /dev/sdb")
        .passes("cryptsetup status x"),
    danger("mdadm")
        .when("--zero-superblock|--create|-C|--stop")
        .stops("mdadm --zero-superblock /dev/sdb")
        .passes("mdadm --detail /dev/md0"),
    danger("hdparm badblocks nvme")
        .when("--security-erase*|-w, format|sanitize")
        .stops("nvme format /dev/nvme0n1; badblocks -w /dev/sdb")
        .passes("nvme list"),
];

const POWER: &[Danger] = &[
    danger("shutdown reboot halt poweroff killall5 kexec")
        .unless("-c")
        .stops("shutdown -h now; reboot"),
    danger("init telinit").when("0|1|6").stops("init 0"),
    danger("kill")
        .when("1, -1 -9|-15|-KILL|-TERM|-SIGKILL|-s")
        .unless("-l|-0")
        .stops("kill -9 -1; kill -9 1")
        .passes("kill -9 4242; kill -1 4242"),
    danger("pkill killall")
        .when("init|systemd|launchd|sshd|dockerd|loginwindow|windowserver|xorg|.|.\\*")
        .stops("pkill -9 sshd")
        .passes("pkill -f vite"),
];

const SETTINGS: &[Danger] = &[
    danger("crontab").unless("-l").stops("crontab -r; crontab jobs.txt").passes("crontab -l"),
    danger("systemctl")
        .when("stop|disable|mask|kill|isolate|poweroff|reboot|halt|suspend|hibernate|rescue|emergency")
        .unless("--user")
        .stops("systemctl disable --now sshd")
        .passes("systemctl status nginx; systemctl --user stop app"),
    danger("service rc-service").when("* stop").stops("service postgresql stop").passes("service postgresql start"),
    danger("launchctl").when("unload|bootout|remove|disable|reboot")
        .stops("launchctl bootout system/x").passes("launchctl list"),
    danger("useradd userdel usermod adduser deluser groupdel delgroup passwd chpasswd chsh visudo gpasswd")
        .unless("-S|--status")
        .stops("userdel -r deploy; passwd root"),
    danger("dscl sysadminctl").when("-delete|-create|-passwd|-deleteUser|-addUser").stops("dscl . -delete /Users/x"),
    danger("iptables ip6tables")
        .when("-F|-X|-P|-A|-D|-I|--flush|--policy|--append|--delete|--insert")
        .stops("iptables -F")
        .passes("iptables -L -n"),
    danger("nft ufw")
        .when("flush|delete|add|disable|reset|enable|allow|deny|default")
        .stops("ufw disable; nft flush ruleset")
        .passes("ufw status"),
    danger("ip").when("link|route|addr|address del|delete|flush, link set .. down")
        .stops("ip link set eth0 down").passes("ip addr"),
    danger("setenforce swapoff rmmod grub-install efibootmgr").unless("-v|-V").stops("setenforce 0"),
    danger("csrutil spctl").when("disable, --master-disable").stops("csrutil disable").passes("csrutil status"),
    danger("sysctl").when("-w|--write, *=*").stops("sysctl -w kernel.panic=1").passes("sysctl -n hw.ncpu"),
    danger("umount").when("-a|--all, /|/home|/usr|/var|/boot").stops("umount -a").passes("umount /mnt/x"),
    danger("mount").when(".. remount*").stops("mount -o remount,ro /").passes("mount"),
    danger("journalctl").when("--vacuum-*").stops("journalctl --vacuum-time=1s").passes("journalctl -u app"),
    danger("apt apt-get aptitude dnf yum zypper apk snap flatpak brew port")
        .when("remove|purge|autoremove|erase|del|rm|uninstall")
        .unless("-s")
        .stops("apt-get purge -y postgresql; brew uninstall node")
        .passes("apt-get install -y jq; brew list"),
    danger("dpkg rpm").when("-r|-P|-e|--remove|--purge|--erase").unless("-q")
        .stops("dpkg --purge libc6").passes("dpkg -l"),
    danger("pacman yay paru").when("-R*|--remove").stops("pacman -Rns linux").passes("pacman -Q"),
    danger("ssh-add").when("-D").stops("ssh-add -D").passes("ssh-add -l"),
    danger("gpg gpg2").when("--delete-secret-*").stops("gpg --delete-secret-keys me"),
    danger("security").when("delete-*").stops("security delete-keychain login"),
];

const GUARD: &[Danger] = &[
    danger("pkill killall").when(".. *jackstay*").stops("pkill -f jackstay"),
    danger("cargo npm pnpm yarn bun pip* uv brew pi")
        .when(
            ".. uninstall|remove|rm|un .. \
            jackstay|jackstay@*|jackstay-linux-*|jackstay-darwin-*|npm:jackstay|npm:jackstay@*",
        )
        .stops("cargo uninstall jackstay; uv tool uninstall jackstay")
        .stops("npm rm -g jackstay-linux-x64; pi remove npm:jackstay")
        .passes("cargo uninstall ripgrep"),
];
