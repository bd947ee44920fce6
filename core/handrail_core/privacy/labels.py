"""What people call a password. Every finder that needs a label takes it from here."""

ENGLISH = ("password", "passwd", "passphrase", "passcode")
_LISTED = """passwort, kennwort, wachtwoord, wagwoord, lösenord, losenord, passord,
    adgangskode, kodeord, salasana, lykilorð, parool, mot de passe, contraseña, contrasena,
    senha, palavra-passe, contrasenya, contrasinal, pasahitza, parola, parolă, hasło, haslo, heslo,
    geslo, lozinka, zaporka, jelszó, jelszav, slaptažod, fjalëkalim, şifre, sifre, cyfrinair,
    kata sandi, kata laluan, mật khẩu, mat khau, nenosiri, пароль, парола, лозинка, κωδικός,
    κωδικό, პაროლი, գաղտնաբառ, סיסמה, סיסמא, كلمة المرور, كلمة السر, رمز عبور, گذرواژه, پاس ورڈ,
    पासवर्ड, পাসওয়ার্ড, கடவுச்சொல், รหัสผ่าน, 密码, 密碼, 密钥, 口令, パスワード, 暗証番号,
    비밀번호, 비번, 암호, 패스워드"""
ABROAD = tuple(map(str.strip, _LISTED.split(",")))
SHORT = ("pass", "pwd", "pw", "psk", "pword", "pswd", "passw", "mdp", "clave")  # as whole words

# A label with its ending, which in many languages stands for "the" or "my".
ANY = (
    rf"(?i:(?:{'|'.join((*ENGLISH, *ABROAD))})[a-zà-ɏ]{{0,5}}+"
    rf"|(?<![a-z])(?:{'|'.join(SHORT)})(?![a-z]))"
)
