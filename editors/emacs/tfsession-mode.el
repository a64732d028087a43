;;; tfsession-mode.el --- Edit tfsession profiles  -*- lexical-binding: t -*-

;; Version: 0.2.0
;; Package-Requires: ((emacs "28.1"))
;; SPDX-License-Identifier: Apache-2.0

;;; Commentary:

;; Colours and comments for .tfsession files.  `M-x eglot' starts the language server.

;;; Code:

(defconst tfsession--top-keys '("tensorflow" "import" "vars" "profile")
  "The keys of a file's top level.")

(defconst tfsession--own-keys
  '("extends" "abstract" "run" "devices" "gpu_memory" "vars" "require"
    "environment" "consumer" "formats" "package" "machines" "allow" "beside")
  "The keys of a profile that are not TensorFlow's.")

(rx-define tfsession--key (+ (any alnum "_-")))
(rx-define tfsession--name (seq (any alpha "_") (* (any alnum "_"))))
(rx-define tfsession--header (seq bol (* blank) (** 1 2 "[") (* blank)))

(defconst tfsession--font-lock-keywords
  `((,(rx tfsession--header (group (or "profile" "vars")) symbol-end
          (? "." (group tfsession--key)))
     (1 'font-lock-keyword-face) (2 'font-lock-type-face nil t))
    (,(rx-to-string
       `(seq (or (seq bol (* blank))
                 (seq tfsession--header "profile." tfsession--key "."))
             (group (or ,@tfsession--top-keys ,@tfsession--own-keys))
             (* blank) (or "." "=" "+=" "]" "if ")))
     1 'font-lock-keyword-face)
    (,(rx tfsession--header "profile." (+ (not (any blank "]\n"))) (+ blank)
          (group "if") symbol-end)
     1 'font-lock-preprocessor-face)
    (,(rx (or bol "{" ",") (* blank)
          (group tfsession--key (* "." tfsession--key))
          (* blank) (? "+") "=" (not "="))
     1 'font-lock-variable-name-face keep)
    (,(rx symbol-start (group "vars." tfsession--name)) 1 'font-lock-variable-name-face)
    (,(rx symbol-start (or "gpus" "devices" (seq (or "cpu." "host." "rank.") tfsession--name))
          symbol-end)
     0 'font-lock-builtin-face)
    (,(rx "." (group tfsession--name)) 1 'font-lock-function-name-face)
    (,(regexp-opt '("if" "then" "else" "and" "or" "not" "in") 'symbols)
     0 'font-lock-keyword-face)
    (,(rx symbol-start (group tfsession--name) "(") 1 'font-lock-builtin-face)
    (,(rx symbol-start (or "true" "false" "unset" (seq upper (* (any upper digit "_"))))
          symbol-end)
     0 'font-lock-constant-face)
    (,(rx symbol-start digit (* (any digit "_")) (group (or "%" (seq (+ alpha) symbol-end))))
     1 'font-lock-type-face)))

(defun tfsession--propertize (start end)
  "Mark each string from START to END, since TOML's quotes defeat a syntax table."
  (goto-char start)
  (while (re-search-forward
          (rx (or (seq "#" (* nonl))
                  (group (or (seq "\"\"\"" (*? (or (seq "\\" anychar) (not "\\"))) (** 3 5 "\""))
                             (seq "'''" (*? anychar) (** 3 5 "'"))
                             (seq "\"" (* (or (seq "\\" nonl) (not (any "\"\\\n")))) "\"")
                             (seq "'" (* (not (any "'\n"))) "'")))))
          end t)
    (when (match-beginning 1)
      (dolist (quote (list (match-beginning 1) (1- (match-end 1))))
        (put-text-property quote (1+ quote) 'syntax-table (string-to-syntax "|"))))))

(defun tfsession--whole-buffer (start end)
  "Widen START and END to the buffer, because a string can span any lines."
  (unless (and (= start (point-min)) (= end (point-max)))
    (cons (point-min) (point-max))))

(defvar tfsession-mode-syntax-table
  (let ((table (make-syntax-table)))
    (modify-syntax-entry ?# "<" table)
    (modify-syntax-entry ?\n ">" table)
    (dolist (character (string-to-list "\"'\\+-*/%<>=~"))
      (modify-syntax-entry character "." table))
    table))

;;;###autoload
(define-derived-mode tfsession-mode prog-mode "tfsession"
  "Major mode for tfsession profiles."
  (setq-local comment-start "# "
              font-lock-defaults '(tfsession--font-lock-keywords)
              syntax-propertize-function #'tfsession--propertize)
  (add-hook 'syntax-propertize-extend-region-functions #'tfsession--whole-buffer nil t))

;;;###autoload
(add-to-list 'auto-mode-alist '("\\.tfsession\\'" . tfsession-mode))

(defvar eglot-server-programs)
(with-eval-after-load 'eglot
  (add-to-list 'eglot-server-programs '(tfsession-mode "tfsession" "lsp")))

(provide 'tfsession-mode)

;;; tfsession-mode.el ends here
