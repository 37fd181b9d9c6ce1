// Says why Format Document changed nothing.
import * as vscode from "vscode";

const SHOWN_MS = 10_000;

/** The params of the notification `spv-lsp/notFormatted`. */
export interface NotFormatted {
  uri: string;
  message: string;
  isFault: boolean; // false if the text is in shape already
}

export function explainFormatting({ uri, message, isFault }: NotFormatted): void {
  // The request does not tell who asked. If a save or a paste may have, a notification would come at every one.
  const settings = vscode.workspace.getConfiguration("editor", { uri: vscode.Uri.parse(uri), languageId: "mlir" });
  const mayBeAutomatic =
    settings.get<boolean>("formatOnSave") === true || settings.get<boolean>("formatOnPaste") === true;
  if (isFault && !mayBeAutomatic) {
    void vscode.window.showWarningMessage(message.replaceAll("](", "] (")); // which would make a link
  } else if (isFault || !mayBeAutomatic) {
    vscode.window.setStatusBarMessage(message.replaceAll("$(", "\\$("), SHOWN_MS); // which would make an icon
  }
}
